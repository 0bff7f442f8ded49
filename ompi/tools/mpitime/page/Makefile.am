# The HTML page, whose sources embed.pl turns into C.
page_sources = \
	ompi/tools/mpitime/page/page.html ompi/tools/mpitime/page/embed.pl \
	ompi/tools/mpitime/page/page.css ompi/tools/mpitime/page/charts.css \
	ompi/tools/mpitime/page/tables.css \
	ompi/tools/mpitime/page/main.js ompi/tools/mpitime/page/model.js \
	ompi/tools/mpitime/page/dom.js ompi/tools/mpitime/page/words.js \
	ompi/tools/mpitime/page/table.js ompi/tools/mpitime/page/regions.js \
	ompi/tools/mpitime/page/summary.js ompi/tools/mpitime/page/places.js \
	ompi/tools/mpitime/page/icicle.js ompi/tools/mpitime/page/icicle_layout.js \
	ompi/tools/mpitime/page/heat.js ompi/tools/mpitime/page/heat_layout.js \
	ompi/tools/mpitime/page/waterfall.js ompi/tools/mpitime/page/threads.js \
	ompi/tools/mpitime/page/counters.js ompi/tools/mpitime/page/sites.js
EXTRA_DIST += $(page_sources) ompi/tools/mpitime/page/result.d.ts test/page \
	package.json package-lock.json config/eslint.config.js config/tsconfig.json

# The times by rank, which its heat map shows.
libopal_la_SOURCES += opal/profile/heaviest.c opal/profile/heaviest.h opal/report/by_rank.h

if WITH_MPI

mpitime_SOURCES += ompi/tools/mpitime/journals/by_rank.c ompi/tools/mpitime/journals/by_rank.h

mpitime_SOURCES += ompi/tools/mpitime/page/page.c ompi/tools/mpitime/page/page.h
BUILT_SOURCES += ompi/tools/mpitime/page/pieces.h
ompi/tools/mpitime/page/pieces.h: $(page_sources)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(PERL) $(srcdir)/ompi/tools/mpitime/page/embed.pl \
		$(srcdir)/ompi/tools/mpitime/page/page.html >$@.new && mv $@.new $@
endif
