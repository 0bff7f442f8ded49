# Open MPI's timing macros.
# shellcheck disable=SC2016,SC2030,SC2031,SC2046,SC2154
load common

setup_file() {
    unset OPAL_TIMING_ENABLE
    export LAPS=$BATS_FILE_TMPDIR/laps SERIAL=$BATS_FILE_TMPDIR/laps_serial
    "${MPICC:-mpicc}" -O2 -D_GNU_SOURCE -o "$LAPS" "$TOP/test/programs/laps.c" $(flags)
    gcc -O2 -D_GNU_SOURCE -o "$SERIAL" "$TOP/test/programs/laps_serial.c" $(flags) -lm
}

flags() {
    pkg-config --cflags --libs mpitime-compat
}

# Standard output, with every measured figure as T.
shape() {
    sed -E 's/[0-9]+\.[0-9]{6}/T/g' <<<"$output"
}

# figures LABEL: the lines of that label, as JSON.
figures() {
    grep -F "[$1]" <<<"$output" |
        awk '{ printf "{\"mean\": %s, \"min\": %s, \"max\": %s}\n", $(NF - 4), $(NF - 2), $NF }'
}

@test "the example prints Open MPI's lines, from a moved installation, and is silent when off" {
    cp -a "$PREFIX" moved
    "${MPICC:-mpicc}" -o example "$TOP/examples/startup_laps.c" $(PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig flags)
    [[ $(ldd example) == *"$PWD/moved/"*libmpitime-compat* ]]
    OMPI_TIMING_ENABLE=1 job 0 mpirun -n 2 ./example
    diff <(shape) <(printf '%s\n' \
        '------------------ runtime_init ------------------' \
        '[startup_laps.c:runtime_init:heap]: T / T / T' \
        ' -- [startup_laps.c:heap_create:allocate]: T / T / T' \
        ' -- [startup_laps.c:heap_create:touch 32 MB]: T / T / T' \
        ' !! [startup_laps.c:heap_create:total]: T / T / T' \
        '[startup_laps.c:runtime_init:MPI]: T / T / T' \
        '[startup_laps.c:runtime_init:communicators]: T / T / T' \
        '[startup_laps.c:runtime_init:barrier]: T / T / T' \
        '[runtime_init:total] T / T / T' \
        '[runtime_init:overhead]: T ')
    reports 1
    says 'runtime_init: MPI'
    OMPI_TIMING_ENABLE=0 job 0 mpirun -n 2 ./example
    [[ -z $output && $stderr != *mpitime* ]]
}

@test "imported laps of known length are merged by name, in any order" {
    OMPI_TIMING_ENABLE=1 OMPI_MCA_mpitime_enable=0 job 0 mpirun -n 3 "$LAPS" known
    diff <(sed '$d' <<<"$output") - <<'END'
------------------ known ------------------
 -- [other.c:open/disk:read]: 2.000000 / 1.000000 / 3.000000
 -- [other.c:open/disk:write]: 2.000000 / 0.750000 / 4.000000
 -- [other.c:open/disk:retry]: 0.500000 / 0.500000 / 0.500000
 !! [other.c:open/disk:total]: 4.166667 / 2.750000 / 5.000000
[known:total] 0.000000 / 0.000000 / 0.000000
END
    says '[other.c:open/disk:retry], on 1 of 3 ranks'
    reports 0
}

@test "an extra lap on one rank disturbs nothing, and a total's extremes are those of ranks" {
    OMPI_TIMING_ENABLE=1 job 0 mpirun -n 3 "$LAPS" uneven
    figures laps.c:uneven:turn | jq -s . >turns.json
    holds turns.json 'length == 3 and all(.max > 0.099 and .min < .max)'
    figures 'laps.c:uneven:extra on rank 1' >extra.json
    holds extra.json '.min > 0.019 and .min == .mean and .min == .max'
    figures uneven:total >total.json
    cat bounds.* >bounds
    holds total.json 'def within(f): . >= ($b | map(.least) | f) - 1e-6 and . <= ($b | map(.most) | f) + 1e-6;
        (.min | within(min)) and (.max | within(max)) and (.mean | within(add / 3))' --slurpfile b bounds
}

@test "a malformed import, or printing outside MPI, costs a message and no figure" {
    export OMPI_TIMING_ENABLE=1
    job 0 mpirun -n 3 "$LAPS" malformed
    [[ -z $output ]]
    says_times 1 'OMPI_TIMING_OUT prints nothing'
    job 0 mpirun -n 3 "$LAPS" untimely
    says_times 1 'prints nothing before MPI_Init'
    says_times 1 'prints nothing after MPI_Finalize'
    [[ $(figures laps.c:untimely:early | uniq -c) == *' 2 {'* ]]
}

@test "laps join the report, and no time is counted twice" {
    job 0 mpitime -o r.json mpirun -n 3 "$LAPS" nested
    [[ -z $output ]]
    holds r.json '. as $r | def mean(path): row(path).time.mean;
        def adds_up($at): (row($at + ["inner: meet"]).self.mean + mean($at + ["MPI_Barrier"])
                | near($r | mean($at + ["inner: meet"]); 1e-6))
            and (row($at + ["outer: all"]).self.mean + mean($at + ["inner: meet"])
                | near($r | mean($at + ["outer: all"]); 1e-6))
            and row($at + ["outer: all"]).self.min > 0.009
            and row($at + ["inner: meet"]).self.max > 0.029;
        adds_up([]) and adds_up(["parent"])'
    holds r.json '(row(["parent"]).time.mean - row(["parent", "outer: all"]).time.mean) as $rest
        | row(["parent"]).self | .min > 0.019 and (.mean | near($rest; 1e-6))'
    holds r.json 'row(["outer: all"]) | .calls == 3 and .efficiency.parallel == null'
    holds r.json '([.regions[] | select(.kind == "mpi" and (.path[-1] | test("Init|Finalize") | not))
        | .time.mean] | add) as $mpi | (.job.phases.mpi | near($mpi; 1e-6)) and .warnings == []'
}

@test "the OPAL level exports Open MPI's variables, without MPI" {
    [[ $(ldd "$SERIAL") != *libmpi[.c]* ]]
    job 0 "$SERIAL" print_variables
    [[ -z $output && -z $stderr ]]
    OPAL_TIMING_ENABLE=1 job 0 "$SERIAL" print_variables
    [[ -z $stderr ]]
    local id
    diff <(sed -E 's/=[0-9]+\.[0-9]{9}$/=T/' <<<"$output" | sort) <(for id in _load device_load; do
        printf "OMPI_TIMING_${id}_%s\n" CNT=2 'DESC_0=step 1' DESC_1=last VAL_{0,1}=T FILE_{0,1}=laps_serial.c
    done | sort)
    OPAL_TIMING_ENABLE=1 LC_ALL=C job 0 "$SERIAL" read_back
    OPAL_TIMING_ENABLE=1 job 0 "$SERIAL" long_texts
}

@test "every type of timestamp function agrees with the system's clock" {
    job 0 "$SERIAL" timers
}

@test "a lap that ends in another region than it began in is left out, with a warning" {
    job 0 mpitime -o r.json "$SERIAL" astride
    holds r.json 'names == ["region", "region > astride: within"]'
    says "The lap 'astride: into' began in one region"
}

@test "figures keep their point in a locale with a decimal comma" {
    localedef -i de_DE -f ISO-8859-1 "$PWD/de_DE" || skip 'no locale sources'
    LOCPATH=$PWD OPAL_TIMING_ENABLE=1 job 0 env LC_ALL=de_DE "$SERIAL" read_back
    [[ $output == '0,5 '[0-9].[0-9]* ]]
    LOCPATH=$PWD OMPI_TIMING_ENABLE=1 job 0 mpirun -n 3 env LC_ALL=de_DE "$LAPS" known
    [[ $output == *'total]: 4.166667 / 2.750000 / 5.000000'* ]]
}

@test "the headers are strict C11 and C++, win over an MPI's own, and export only our names" {
    mkdir -p theirs/{opal,ompi}/util
    echo '#error theirs' | tee theirs/{opal,ompi}/util/timings.h >/dev/null
    echo '#include "opal/util/timings.h"
        #include "ompi/util/timings.h"
        int main(void) {
            int count; char *file, *text; double seconds;
            OMPI_TIMING_INIT(4) OPAL_TIMING_ENV_INIT(a) OPAL_TIMING_ENV_INIT_PREFIX("p", b);
            OPAL_TIMING_ENABLE_NATIVE_TIMERS; OPAL_TIMING_DISABLE_NATIVE_TIMERS;
            OPAL_TIMING_ENV_NEXT(a, "plain"); OPAL_TIMING_ENV_NEXT(b, "%d", OMPI_TIMING_ENABLED);
            OPAL_TIMING_ENV_CNT_PREFIX("", "main", count); OPAL_TIMING_ENV_ERROR_PREFIX("", "main", count);
            OPAL_TIMING_ENV_GETDESC_PREFIX("", &file, "main", count, &text, seconds);
            OMPI_TIMING_NEXT("plain"); OMPI_TIMING_IMPORT_OPAL("main")
            OMPI_TIMING_IMPORT_OPAL_PREFIX("p", "main"); OMPI_TIMING_OUT; OMPI_TIMING_FINALIZE;
            return opal_timing_ts_func(OPAL_TIMING_AUTOMATIC_TIMER)() < seconds; }' >all.c
    local language mpicc=${MPICC:-mpicc}
    for language in "$mpicc -std=c11" "${mpicc/mpicc/mpicxx} -x c++ -std=c++11"; do
        $language -Wall -Wextra -Wshadow -pedantic -Werror -Itheirs -o all all.c -x none $(flags)
        ./all
    done
    sed -i 's/#include "\(.*\)"/#include <\1>/' all.c
    "$mpicc" -Werror -o all all.c $(flags)
    nm -D --defined-only "$PREFIX/lib/libmpitime-compat.so" | awk '$2 != "A" { print $3 }' >names
    run -1 grep -v '^mpitime_laps_' names
}
