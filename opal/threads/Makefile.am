# Threads, their waits, and OpenMP's teams.
libopal_la_SOURCES += opal/profile/threads.h opal/report/threads.c opal/report/threads.h \
	opal/threads/demangle.c opal/threads/demangle.h opal/threads/snapshot.c

librecord_la_SOURCES += opal/threads/locks.c opal/threads/starts.c opal/threads/stand_in.h \
	opal/threads/openmp_teams.c opal/threads/openmp_waits.c \
	opal/threads/roster.c opal/threads/roster.h \
	opal/threads/sites.c opal/threads/sites.h \
	opal/threads/symbols.c opal/threads/symbols.h \
	opal/threads/threads.c opal/threads/threads.h \
	opal/threads/wait.c opal/threads/wait.h
