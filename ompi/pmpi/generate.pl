#!/usr/bin/env perl
# Writes C from calls.table: the list of calls, the entry library's stubs, the wrappers, or those of
# the common calls. For wrappers, standard input is the preprocessed declarations.h. The common calls
# also need the inline.h of each module that has one.
use strict;
use warnings;

my %writers = (
    list     => \&write_list,
    stubs    => \&write_stubs,
    wrappers => \&write_wrappers,
    common   => \&write_common_wrappers,
);
my $table = pop;
my ($part, @inline_headers) = @ARGV;
die "usage: generate.pl list|stubs|wrappers|common [HEADER...] TABLE\n" unless defined $part && $writers{$part};

my (%type_of, %large_type_of);
my @calls;

sub read_call_line {
    my ($line, $section) = @_;
    my ($names, $parameters, $bytes) = split /\s*\|\s*/, $line, -1;
    die "$table:$.: expected 'calls | parameters'\n" unless defined $parameters;
    my $by_hand = $section eq 'by hand';
    my $later   = defined $bytes && $bytes =~ s/^later:\s*//;
    for my $name (split ' ', $names) {
        my @parameters = $by_hand ? () : split ' ', $parameters;
        push @parameters, 'request' if $name =~ s/\+$//;
        my $has_persistent_form = $name =~ s/!$//;
        $type_of{$_} or die "$table:$.: unknown parameter '$_'\n" for @parameters;
        push @calls, {
            name                => $name,
            words_by_hand       => $by_hand ? $parameters : undef,
            by_hand             => $by_hand,
            is_exported         => $section ne 'newer calls',
            has_persistent_form => $has_persistent_form,
            parameters          => \@parameters,
            bytes               => $bytes,
            later               => $later,
        };
    }
}

sub calls_named {
    my ($pattern) = @_;
    my $expression = $pattern =~ s/\*/.*/r;
    my @matches = grep { $_->{name} =~ /^$expression$/ } @calls;
    return @matches ? @matches : die "$table:$.: no call is named '$pattern'\n";
}

sub read_operations_line {
    my ($names, $before, $after) = split /\s*\|\s*/, shift;
    die "$table:$.: expected 'calls | what they do'\n" unless defined $before;
    @$_{qw(before after)} = ($before, $after) for map { calls_named($_) } split ' ', $names;
}

sub read_table {
    open my $file, '<', $table or die "$table: $!\n";
    my $section = '';
    while (my $line = <$file>) {
        chomp $line;
        next if $line =~ /^\s*(#|$)/;
        if ($line =~ /^\[(.*)\]$/) {
            $section = $1;
        } elsif ($section =~ /parameters$/) {
            my ($type, $names) = split /:/, $line;
            ($section eq 'parameters' ? \%type_of : \%large_type_of)->{$_} = $type for split ' ', $names;
        } elsif ($section eq 'operations') {
            read_operations_line($line);
        } elsif ($section eq 'common calls') {
            $_->{is_common} = 1 for map { calls_named($_) } split ' ', $line;
        } else {
            read_call_line($line, $section);
        }
    }
}

sub symbol_of { return "MPI_$_[0]" =~ s/^MPI_X_/MPIX_/r }

sub has_large_form {
    my %has = map { $_ => 1 } @{ $_[0]{parameters} };
    return $_[0]{name} !~ /^X_.*_init$/
      && ($has{unit} || $has{size} || (($has{count} || $has{counts}) && ($has{type} || $has{types})));
}

sub add_other_forms {
    for my $call (grep { $_->{has_persistent_form} } @calls) {
        my %form = (%$call, is_exported => 0, is_common => 0, later => defined $call->{bytes});
        $form{parameters} = [ @{ $call->{parameters} }, qw(info request) ];
        push @calls, map { { %form, name => "$_$call->{name}_init" } } '', 'X_';
    }
    $_->{row} = symbol_of($_->{name}) for @calls;
    push @calls, map { { %$_, name => "$_->{name}_c", is_large => 1, is_exported => 0, is_common => 0 } }
      grep { has_large_form($_) } @calls;
    $_->{symbol} = symbol_of($_->{name}) for @calls;
    @calls = sort { $a->{symbol} cmp $b->{symbol} } @calls;    # for a binary search
}

sub write_list {
    print "#define MPITIME_CALLS(X)";
    print " \\\n    X($_->{name})" for @calls;
    print "\n#define MPITIME_CALL_SYMBOLS";
    print qq( \\\n    {"$_->{symbol}", ), $_->{is_exported} ? 'true' : 'false', '},' for @calls;
    print "\n";
}

sub write_stubs {
    print qq(#include "ompi/entry/stub.h"\n\n);
    for my $call (@calls) {
        my @words = map { "word$_" } 1 .. $call->{words_by_hand} // @{ $call->{parameters} };
        my $parameters = join(', ', map { "uintptr_t $_" } @words) || 'void';
        $call->{stub} = $call->{is_exported} ? $call->{symbol} : "stub_$call->{name}";
        print $call->{is_exported} ? '' : 'static ', "int $call->{stub}($parameters);\n";
        print "MPITIME_STUB($call->{name}, $call->{stub}, ($parameters), (", join(', ', @words), "))\n";
    }
    print "\nmpitime_function *mpitime_entry_targets[] = {MPITIME_CALLS(MPITIME_FIRST_TARGET)};\n";
    print "mpitime_function *const mpitime_entry_stubs[] = {\n";
    print "    (mpitime_function *)$_->{stub},\n" for @calls;
    print "};\n";
}

# The name, the parameters as they are declared, and as they are passed on.
sub spell {
    my ($call) = @_;
    my @names = @{ $call->{parameters} };
    my %types = (%type_of, $call->{is_large} ? %large_type_of : ());
    return ($call->{name}, join(', ', map { "$types{$_} $_" } @names) || 'void', join(', ', @names));
}

sub write_wrapper {
    my ($call) = @_;
    my ($name, $parameters, $arguments) = spell($call);
    print "static int wrap_$name($parameters)\n{\n";
    my ($started) = ($call->{before} // '') =~ /^starts\((\w+)/;
    my $bytes = $started ? 'bytes' : $call->{bytes};
    print $started ? "    MPITIME_START($name, $started, " : "    MPITIME_TIME_CALL($name, ";
    print "($arguments));\n";
    if ($bytes) {
        print "    if (node && result == MPI_SUCCESS) {\n";
        print "        mpitime_call_sent(node, $bytes);\n    }\n";
    }
    print "    return result;\n}\n\n";
}

# The bytes of a persistent send are counted when it is started. So the calls that make, start and
# free one track their requests even without observers.
sub needs_context { return $_[0]{later} || ($_[0]{before} // '') =~ /^frees\(/ }
sub always_tracks { return needs_context($_[0]) || ($_[0]{before} // '') =~ /^starts\(/ }

sub takes { my ($call, $name) = @_; return scalar grep { $_ eq $name } @{ $call->{parameters} } }
sub ignored_status { return $_[0]{name} =~ /(all|some)(_enqueue)?$/ ? 'MPI_STATUSES_IGNORE' : 'MPI_STATUS_IGNORE' }

# All of an observed wrapper from its context on. `$caller` is that of MPITIME_CONTEXT.
sub write_steps {
    my ($call, $caller, $is_common, $polls) = @_;
    my ($name, undef, $arguments) = spell($call);
    my ($peer) = grep { takes($call, $_) } qw(peer source root);
    printf "    MPITIME_CONTEXT($name, $caller, %s, %s);\n", always_tracks($call) ? 'true' : 'false',
      $is_common ? 'node' : 'NULL';
    print "    context.has_one = true;\n" if $is_common && $name !~ /^(Sendrecv|(Wait|Test|Start).)/;
    print "    context.requests_before = end ? end->before : NULL;\n" if $polls;
    print "    context.comm = comm;\n"          if takes($call, 'comm');
    print "    context.peer = $peer;\n"         if $peer;
    print "    context.requests = request;\n"   if takes($call, 'request');
    print "    context.is_persistent = true;\n" if takes($call, 'request') && $name =~ /_init(_c)?$/;
    print "    $call->{before};\n"              if $call->{before};
    printf "    status = mpitime_context_statuses(&context, status, %s);\n", ignored_status($call)
      if takes($call, 'status');
    print "    mpitime_context_before(&context);\n";
    print "    int result = ", $polls ? 'end ? end->result : ' : '', "MPITIME_NEXT($name)($arguments);\n";
    my @after = map { "        $_;\n" } $call->{bytes} ? "mpitime_context_send(&context, $call->{bytes})" : (),
      $call->{after} || ();
    print "    if (MPITIME_LIKELY(result == MPI_SUCCESS) && mpitime_context_after(&context, MPI_SUCCESS)) {\n",
      @after, "        mpitime_context_finish(&context, ", $polls ? '&poll' : 'NULL', ");\n",
      "        return MPI_SUCCESS;\n    }\n"
      if $is_common;
    print "    if (mpitime_context_after(&context, result)) {\n", @after, "    }\n    return result;\n}\n";
}

# That of a common call takes over from two wrappers, and sees their caller.
sub general_function {
    my ($name, $parameters) = spell($_[0]);
    return qq{__attribute__((visibility("hidden"))) int\n}
      . "mpitime_general_$name($parameters, const void *const *caller)";
}

sub open_wrapper {
    my ($prefix, $name, $parameters) = ($_[0], spell($_[1]));
    print "static int ${prefix}_$name($parameters)\n{\n";
    print "    const void *caller = __builtin_return_address(0);\n";
}

sub write_observed_wrapper {
    my ($call) = @_;
    my ($name, undef, $arguments) = spell($call);
    print general_function($call), ";\n" if $call->{is_common};
    open_wrapper('observe', $call);
    print "    return mpitime_general_$name($arguments, &caller);\n}\n", general_function($call), "\n{\n"
      if $call->{is_common};
    write_steps($call, $call->{is_common} ? 'caller' : '&caller', 0);
    print "MPITIME_CHECK_SIGNATURE($name, observe_$name);\n"
      unless $name eq 'Pready_list';    # its list is const in some MPIs
}

sub describe_poll {
    my ($call, $caller) = @_;
    my $first = "MPITIME_CALL_$call->{name}, $caller, status";
    return "mpitime_probe_of($first, comm, source, tag)" if takes($call, 'comm');
    return "mpitime_test_of($first, " . (takes($call, 'count') ? 'count' : 1) . ', request)';
}

sub write_common_wrapper {
    my ($call) = @_;
    my ($name, $parameters, $arguments) = spell($call);
    my $polls  = $name =~ /^(Test|Im?probe)/;
    my $caller = $polls ? 'caller' : '&caller';
    my @peers  = grep { takes($call, $_) } qw(peer source);
    print "\n", general_function($call), ";\n";
    if ($polls) {
        print "static __attribute__((noinline)) int\n";
        print "long_$name($parameters, const void *const *caller, const struct mpitime_poll_end *end)\n{\n";
        print "    const struct mpitime_poll poll = ", describe_poll($call, $caller), ";\n";
    } else {
        open_wrapper('common', $call);
    }

    # The first two let the compiler know the number of operations.
    my $decline = "{\n        return mpitime_general_$name($arguments, $caller);\n    }\n";
    my $is_new  = $polls ? '!end && ' : '';
    print "    if ($peers[0] == MPI_PROC_NULL) $decline" if @peers == 1;
    print "    if (${is_new}MPITIME_PEEK(mpitime_requests.has_pairs)) $decline" if $name =~ /^(Wait|Test)$/;
    print "    struct mpitime_node *node = ", $polls ? 'end ? end->node : ' : '';
    print "mpitime_common_enter(MPITIME_CALL_$name);\n    if (MPITIME_UNLIKELY(!node)) $decline";
    write_steps($call, $caller, 1, $polls);
    return unless $polls;
    open_wrapper('common', $call);
    printf "    MPITIME_POLL($name, %s, %s, long_$name, $arguments);\n}\n", describe_poll($call, '&caller'),
      takes($call, 'done') ? '*done == 0' : '!*flag';
}

# Observers get their slots as mpitime_observers_add() gives them.
sub write_inlined_observers {
    my %calls;
    my $slot = 0;
    for my $path (@inline_headers) {
        my ($header, $module) = $path =~ m{(ompi/modules/(\w+)/inline\.h)$};
        open my $file, '<', $path or die "$path: $!\n";
        my $text = do { local $/; <$file> };
        print qq(#include "$header"\n);
        $calls{$2} .= "    $1(context, $slot);\n" while $text =~ /\b(mpitime_${module}_(start|done))\(/g;
        $slot++ if $text =~ /MPITIME_OWN/;
    }
    print "\nMPITIME_HOT void mpitime_observers_$_(struct mpitime_context *context)\n{\n$calls{$_}}\n"
      for qw(start done);
}

# An MPIX_ function may change between releases, so one with other parameters is left out.
sub declared_calls {
    my $header = do { local $/; <STDIN> };
    my %commas;
    $commas{$1} = ($2 =~ tr/,//) while $header =~ /\b(MPIX?_\w+)\s*\(([^()]*)\)/g;
    die "generate.pl: mpi.h declares no MPI_Init\n" unless defined $commas{MPI_Init};
    return grep {
        my $commas = $commas{ $_->{symbol} };
        defined $commas && ($_->{name} !~ /^X_/ || $commas == $#{ $_->{parameters} })
    } @calls;
}

sub write_wrappers {
    my @declared = declared_calls();
    print qq(#include "ompi/pmpi/$_.h"\n) for qw(declarations vocabulary);
    for my $call (grep { !$_->{by_hand} } @declared) {
        print "\n", $call->{name} =~ /^X_/ ? "#define PMPI_$call->{name} $call->{symbol}\n" : '';
        write_observed_wrapper($call);
        write_wrapper($call) unless needs_context($call);
    }
    print "const struct mpitime_wrapper mpitime_wrappers[MPITIME_CALL_COUNT] = {\n";
    for my $call (@declared) {
        my $name = $call->{name};
        my $always = $call->{by_hand} || always_tracks($call) ? 'true' : 'false';
        my $observed = $call->{by_hand} ? "mpitime_wrap_$name" : "observe_$name";
        my $function = $call->{by_hand} || needs_context($call) ? $observed : "wrap_$name";
        print qq(    [MPITIME_CALL_$name] = {"$call->{row}", (mpitime_function *)$function, );
        print qq((mpitime_function *)$observed, $always},\n);
    }
    print "};\n";
}

sub write_common_wrappers {
    my @common = grep { $_->{is_common} } declared_calls();
    print "#define MPITIME_COMMON_CALLS\n";
    print qq(#include "ompi/pmpi/$_.h"\n) for qw(declarations vocabulary);
    write_inlined_observers();
    write_common_wrapper($_) for @common;
    print "\nmpitime_function *mpitime_common_wrapper(enum mpitime_call call)\n{\n";
    printf "    return !mpitime_observers_are_inlined(%d) ? NULL\n", scalar @inline_headers;
    print "        : call == MPITIME_CALL_$_->{name} ? (mpitime_function *)common_$_->{name}\n" for @common;
    print "        : NULL;\n}\n";
}

read_table();
add_other_forms();
print "/* Generated from calls.table by generate.pl. */\n";
$writers{$part}->();
