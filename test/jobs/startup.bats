# Inside MPI_Init and MPI_Finalize: the steps, the advice, and mpitime tune.
# shellcheck disable=SC2016,SC2154,SC2046
load common

# The steps of MPI_Init, and those of them that are more than a catch-all.
STEPS='def steps: [.regions[] | select(.path[0] == "MPI_Init" and .kind == "runtime")];
    def step($name): steps[] | select(.path[-1] == $name);
    def named: steps | map(select(.path[-1] | test("^[^ ]+ [^ ]+: |^fence|^PMIx_|^hwloc_")));'

as_installed() {
    needs "Open MPI"
    unset OMPI_MCA_mtl OMPI_MCA_btl
}

add_snail() {
    needs "Open MPI"
    mkdir -p .openmpi/components
    cp "$PROGRAMS/slow_component.so" ".openmpi/components/mca_$1_snail.so"
}

@test "on the MPI as installed, nearly all of MPI_Init is named, and the advice is what is known" {
    as_installed
    job 0 mpitime -o r.json mpirun -n 2 "$PROGRAMS/process" plain
    holds r.json "$STEPS"'row(["MPI_Init"]).time.mean as $all | named | map(.self.mean) | add |
        . > 0.8 * $all and . <= $all'
    holds r.json "$STEPS"'[steps[].path[-1]] | contains(["PMIx_Init", "btl: open", "btl self: open",
        "btl self: init", "fence: waiting for other ranks"])'
    holds r.json 'names | any(test("^MPI_Finalize > teardown.* > PMIx_Finalize$")) and any(test("teardown.*btl self: close"))'
    if built_for "Open MPI v4"; then
        holds r.json '.advice[0] | .mca.mtl == "^ofi,psm,psm2" and .saves > 0.15 and .env == {}'
        says 'mtl psm2: load'
    else
        holds r.json '.advice[0] | .mca.btl == "^ofi" and .saves > 0.9'
        says 'btl ofi: close'
    fi
    says "measured on $(hostname); other nodes may have the device"
    diff <(mpitime report r.json) <(sed -n '/^mpitime: /,$p' <<<"$stderr")
}

@test "a component that we have never heard of is named, whichever stage is slow" {
    add_snail btl
    local stage
    for stage in load register open init close; do
        SLOW_STAGE=$stage job 0 mpitime -o r.json mpirun -n 1 "$PROGRAMS/process" plain
        holds r.json "$STEPS"'step("btl snail: " + $stage).self.max | . >= $own - 1e-5 and . < $own + 0.1' \
            --arg stage "$stage" --argjson own "$output"
        holds r.json '.advice[0].mca.btl == "^ofi,openib,uct,tcp,snail"'
        says 'mpirun --mca btl ^ofi,openib,uct,tcp,snail'
    done
}

@test "advice shortens a list of inclusions, and is an export where mpirun is not the launcher" {
    add_snail btl
    export SLOW_STAGE=open
    job 0 mpitime -o r.json mpirun -n 1 --mca btl self,snail,vader "$PROGRAMS/process" plain
    holds r.json '.advice[0].mca.btl == "self,vader"'
    job 0 mpitime -o r.json mpirun -n 1 env -u OMPI_COMM_WORLD_RANK "$PROGRAMS/process" plain
    holds r.json '.advice[0].env.OMPI_MCA_btl == "^ofi,openib,uct,tcp,snail"'
    says_times 1 '^ +export .*OMPI_MCA_btl=\^'
}

@test "a component that is quick, or slow but in use, is not advised against" {
    add_snail btl
    job 0 mpitime -o r.json mpirun -n 1 "$PROGRAMS/process" plain
    holds r.json '.advice | tostring | test("snail|vader|self") | not'
    rm .openmpi/components/*
    add_snail hook
    SLOW_STAGE=open job 0 mpitime -o r.json mpirun -n 1 "$PROGRAMS/process" plain
    holds r.json "$STEPS"'step("hook snail: open").self.max > 0.25 and (.advice | tostring | test("snail") | not)'
}

@test "waiting for a late rank shows as waiting, and names that rank" {
    needs "Open MPI"
    job 0 mpitime -o r.json mpirun -n 2 "$PROGRAMS/process" plain : -n 1 env DELAY=1500 "$PROGRAMS/process" plain
    holds r.json "$STEPS"'[step("fence: waiting for other ranks").time] | max_by(.max) | .max > 1 and .min_rank == 2'
    holds r.json '.job.before_init | .program >= 0.5 and .program < 1 and .loading > 0'
    says "for rank 2 on $(hostname), which had run for 1."
}

@test "the probes add no fence" {
    needs "Open MPI v4" # which binds PMIx lazily, so that a preloaded library can count
    echo '#include <dlfcn.h>
        #include <stdio.h>
        typedef int fence(void *, long, void *, long, void *, void *);
        int PMIx_Fence_nb(void *a, long b, void *c, long d, void *e, void *f) {
            puts("fence");
            return ((fence *)dlsym(dlopen("libpmix.so.2", RTLD_LAZY), "PMIx_Fence_nb"))(a, b, c, d, e, f);
        }' | gcc -x c -shared -fPIC -o count.so -
    job 0 mpirun -n 2 -x LD_PRELOAD="$PWD/count.so" "$PROGRAMS/process" plain
    local without=$output
    job 0 mpitime mpirun -n 2 -x LD_PRELOAD="$PWD/count.so" "$PROGRAMS/process" plain
    [[ $output == fence* && $output == "$without" ]]
}

@test "on another MPI, the result says what it can't see" {
    needs MPICH
    job 0 mpitime -o r.json mpirun -n 2 "$PROGRAMS/process" plain
    # The screen leaves it out if start-up is a small part of the job, as it is under a slow launcher.
    holds r.json '.advice | any(.text | contains("the steps of MPI_Init and MPI_Finalize are not measured"))'
    holds r.json 'row(["MPI_Init", "hwloc_topology_load"]).ranks == 2'
}

@test "our layouts are those of Open MPI's and PMIx's own headers" {
    needs "Open MPI v4" # Debian ships the headers
    mpicc -fsyntax-only -DWITH_INTERNAL_HEADERS $(pkg-config --cflags pmix) "$TOP/test/programs/layouts.c"
}

@test "tune proves the advice, stops each run after start-up, and edits nothing" {
    as_installed
    job 0 mpitime tune -o tuned.conf -- mpirun -n 2 "$PROGRAMS/process" run_shell 'touch ran'
    says 'before, run 3 of 3'
    [[ $output == *'x faster'*'The transports are the same: '*'btl self'* ]]
    grep -qE '^(mtl = \^ofi,psm,psm2|btl = \^ofi)$' tuned.conf
    [[ ! -e ran && ! -e .openmpi && -z $(find . -name '.mpitime*') ]]

    mkdir .openmpi
    cp tuned.conf .openmpi/mca-params.conf
    job 0 mpitime -o r.json mpirun -n 2 "$PROGRAMS/process" plain
    holds r.json '.advice | map(.saves // 0) | add // 0 | . < 0.1'
}

@test "tune changes a setting that is on the command line" {
    add_snail btl
    SLOW_STAGE=load job 0 mpitime tune -- mpirun -n 1 --mca btl self,snail "$PROGRAMS/process" plain
    [[ $output == *'x faster'*'btl = self'* && $output != *snail* ]]
    SLOW_STAGE=load job 125 mpitime tune -- mpirun -n 1 env OMPI_MCA_btl=self,snail "$PROGRAMS/process" plain
    says 'btl=self did not reach the ranks'
}

@test "what only mpirun needs is not advised against, however slowly it loads" {
    needs "Open MPI v4" # whose ranks load the launcher's components too
    echo '#include <dlfcn.h>
        #include <string.h>
        #include <unistd.h>
        void *dlopen(const char *name, int flags) {
            usleep(name && strstr(name, "mca_state_hnp") ? 50000 : 0);
            return ((void *(*)(const char *, int))dlsym(RTLD_NEXT, "dlopen"))(name, flags);
        }' | gcc -x c -D_GNU_SOURCE -shared -fPIC -o slow.so -
    job 0 mpitime -o r.json mpirun -n 1 -x LD_PRELOAD="$PWD/slow.so" "$PROGRAMS/process" plain
    holds r.json "$STEPS"'step("state hnp: load").time.max >= 0.05 and (.advice | tostring | test("hnp") | not)'
}

@test "tune says when there is nothing to gain, or nothing to measure" {
    OMPI_MCA_pml=ob1 OMPI_MCA_osc=sm job 0 mpitime tune -o tuned.conf -- mpirun -n 1 "$PROGRAMS/process" plain
    [[ $output == 'There is nothing to gain'* && ! -e tuned.conf ]]
    job 125 mpitime tune -- mpirun -n 1 true
    says 'no MPI_Init was timed'
    job 125 mpitime tune -o missing/tuned.conf -- mpirun -n 1 touch ran
    job 125 mpitime tune -- touch ran
    says 'a script would go on'
    job 125 mpitime tune -- mpirun -n 1 env OMPI_MCA_mpitime_enable=0 "$PROGRAMS/process" run_shell 'touch ran'
    job 125 mpitime tune
    [[ ! -e ran ]]
}

@test "tune does not let a job that it can't time run on" {
    needs "Open MPI"
    job 125 mpitime tune -- mpirun.mpich -n 1 "$PROGRAMS/process_mpich" run_shell 'touch ran'
    says 'runs untimed'
    [[ ! -e ran ]]
}

@test "the stall notice names hwloc while one of its plug-ins blocks" {
    needs "MPICH Version: 4" # whose hwloc has plug-ins
    mkdir plugins
    echo '#include <unistd.h>
        __attribute__((constructor)) static void block(void) { sleep(2); }' | cc -shared -fPIC -o plugins/hwloc_slow.so -x c -
    job 0 mpitime --stall 0.5 mpirun -n 1 -genv HWLOC_PLUGINS_PATH "$PWD/plugins" "$PROGRAMS/process" plain
    says 'in MPI_Init > hwloc_topology_init'
}
