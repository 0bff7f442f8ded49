# Sampled functions, against programs that time themselves by their CPU clocks.
# shellcheck disable=SC2016,SC2154
load common

setup() {
    plain_setup
    not_sanitized "their checks are functions too"
    export OMPI_MCA_mpitime_journal_dir=$PWD
    FULL=(mpitime --detail full --sample-rate 2000 -o r.json)
}

FUNCTION='def function($name): .functions[] | select(.name == $name);
    def stack($index): if $index then .stacks[$index] as $frame | stack($frame.parent) + [$frame.name // $frame.region] else [] end;
    def stacks($name): [. as $result | .stacks | to_entries[] | select(.value.name == $name) | .key as $index | $result | stack($index)];'

# sampled FILTER [JQ OPTIONS]
sampled() {
    holds r.json "(if true then $FUNCTION $1 else . end)" "${@:2}"
}

line_of() {
    grep -n "the line of $1" "$TOP/test/programs/hot.c" | cut -d: -f1
}

agrees_with_the_program() {
    job 0 "${FULL[@]}" --sampler "$1" mpirun -n 2 "$PROGRAMS/hot"
    jq -s . <<<"$output" >truth.txt
    sampled '.sampling.sampler == $sampler and (("heavy", "folded_in", "uneven") as $name |
        ($truth[0] | map(.[$name]) | add / 2) as $mean | function($name).self.mean | near($mean; $margin * $mean + 0.01))' \
        --slurpfile truth truth.txt --arg sampler "$1" --argjson margin "$2"
}

@test "perf gives each function its time, its line, its slowest rank and its callers" {
    mpitime info | grep -q '^  perf  *chosen' || skip "needs perf_event_open"
    agrees_with_the_program perf 0.25
    sampled 'function("heavy") | (.file | endswith("hot.c")) and .line == $line and .object == "hot"' --argjson line "$(line_of heavy)"
    sampled 'function("folded_in").line == $line' --argjson line "$(line_of folded_in)"
    sampled 'function("uneven").self | .max_rank == 1 and .min_rank == 0 and .min < .max / 10'
    sampled 'function("uneven") | .self_by_rank[1] == .self.max'
    sampled 'function("host") | .self.mean < .time.mean / 10'
    sampled '(function("recursive").time.mean / function("heavy").self.mean) | near(1; 0.05)'
    sampled 'stacks("folded_in") == [["main", "mix", "host", "folded_in"]]'
    sampled '.sampling.without_callers < .sampling.main_thread / 20'
    sampled '[.stacks[].self] | add as $sum | $whole[0].sampling.main_thread | near($sum; 1e-6)' --slurpfile whole r.json
    says "The heaviest function is heavy (hot.c:$(line_of heavy)), with "
    says_times 0 'build with -g|cputime'
}

@test "cputime does too, more roughly, and the report says how it can be fooled" {
    mpitime info | grep -qE '^  cputime  *(available|chosen)' || skip "needs a newer kernel"
    agrees_with_the_program cputime 0.6
    says "The cputime sampler misjudges"
}

@test "a saved result needs no binary, and reads back the same" {
    cp "$PROGRAMS/hot" gone
    job 0 "${FULL[@]}" -o first.txt mpirun -n 2 ./gone short
    rm gone
    job 0 mpitime report r.json -o again.json -o again.txt
    diff <(jq '.sampling, .functions, .stacks' r.json) <(jq '.sampling, .functions, .stacks' again.json)
    diff <(grep -A 3 '^  function' first.txt) <(grep -A 3 '^  function' again.txt)
    grep -q '^  heavy  *hot.c:' again.txt
}

@test "threads are sampled, whether they start before or after MPI_Init" {
    job 0 "${FULL[@]}" mpirun -n 1 --bind-to none "$PROGRAMS/hot" threads
    sampled '(function("heavy").self.mean | near(0.2; 0.07)) and (function("uneven").self.mean | near(0.1; 0.04))'
    sampled 'stacks("uneven") == [["run_late", "uneven"]] and .sampling.main_thread < 0.05'
    says "of the threads' time"
}

@test "CPU time that could not be sampled is not passed over in silence" {
    job 0 "${FULL[@]}" mpirun -n 1 "$PROGRAMS/hot" deaf
    says "The functions leave out over a fifth of a rank's CPU time."
    says_times 0 'heaviest function'
}

@test "libraries that come and go at one address keep their own names, whatever their files are called" {
    local name
    for name in first second; do
        echo "__attribute__((noinline)) static void $name(long n) { for (volatile long i = 0; i < n; i++) {} }
              void work(long n) { $name(n); }" >"$name.c"
        cc -O2 -g -shared -fPIC -o "$name"$' \e[2J.so' "$name.c"
    done
    job 0 "${FULL[@]}" mpirun -n 1 "$PROGRAMS/hot" plugins ./first*.so ./second*.so ./first*.so
    sampled 'function("first") | (.self.mean | near(0.3; 0.1)) and .object == "first \u001b[2J.so"'
    sampled 'function("second").self.mean | near(0.15; 0.05)'
    [[ $stderr != *$'\e'* ]]
}

@test "stripped code shows as its object and offset, until its debug file lies beside it" {
    objcopy --only-keep-debug "$PROGRAMS/hot" elsewhere
    objcopy --strip-all "$PROGRAMS/hot" bare
    local offset
    offset=$(nm "$PROGRAMS/hot" | awk '$3 ~ /^heavy/ { sub(/^0*/, "", $1); print "bare+0x" $1 }' | jq -R . | jq -s .)
    job 0 "${FULL[@]}" mpirun -n 1 ./bare short
    sampled '.functions[0] | (.name | IN($offset[])) and .file == null and .line == null' --argjson offset "$offset"
    says "build with -g"
    mv elsewhere bare.debug
    objcopy --add-gnu-debuglink=bare.debug bare
    job 0 "${FULL[@]}" mpirun -n 1 ./bare short
    sampled '.functions[0] | .name == "heavy" and .line == $line' --argjson line "$(line_of heavy)"
}

@test "no debug server is asked" {
    objcopy --strip-all "$PROGRAMS/hot" bare
    mkdir server
    DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache DEBUGINFOD_VERBOSE=1 \
        job 0 "${FULL[@]}" mpirun -n 1 ./bare short
    sampled '.functions[0].name | startswith("bare+0x")'
    [[ ! -e cache && $stderr != *debuginfod* ]]
}

@test "only the rank that reports loads libdw, and the programs of an MPMD job are told apart" {
    cp "$PROGRAMS/hot" other
    job 0 "${FULL[@]}" mpirun -n 1 env LD_DEBUG=files LD_DEBUG_OUTPUT=rank0 "$PROGRAMS/hot" short : \
        -n 2 env LD_DEBUG=files LD_DEBUG_OUTPUT=rank1 ./other short
    grep -q 'libdw\.so.*dynamically loaded by .*libmpitime' rank0.*
    run -1 grep -q 'libdw\.so.*dynamically loaded by .*libmpitime' rank1.*
    sampled '[function("heavy") | {(.object): [.self_by_rank[] | . > 0]}] | add ==
        {hot: [true, false, false], other: [false, true, true]}'
    sampled '[function("heavy").self_by_rank[] | select(. == 0)] | length == 3'
}

@test "compute is split by kind of library, and the rest is named" {
    job 0 "${FULL[@]}" mpirun -n 1 "$PROGRAMS/hot" memory
    sampled '.sampling.kinds | (.libc | near(0.2; 0.07)) and (.own | near(0.1; 0.04)) and .blas == 0'
    says_times 1 '^  compute: memory and libc [0-9]+%, own code [0-9]+%, .*off the CPU [0-9]+%$'
}

@test "a pause is left out, a deep stack keeps its inner end, and few samples are marked" {
    job 0 "${FULL[@]}" mpirun -n 1 "$PROGRAMS/hot" pause
    sampled '[function("heavy")] == [] and (function("uneven").self.mean | near(0.1; 0.04))'
    job 0 mpitime --detail full -o r.json mpirun -n 1 "$PROGRAMS/hot" deep
    sampled 'stacks("heavy") | length == 1 and .[0][0] == "(callers not known)" and .[0][-2] == "recursive"'
    says "with roughly"
    says "~ is rough"
}

@test "a dead job has its functions, but not the names of a program that was rebuilt since" {
    cp "$PROGRAMS/hot" mine
    run --separate-stderr "${FULL[@]}" mpirun -n 1 ./mine kill
    sampled '.job.complete == false and (function("heavy").self.mean | near(0.2; 0.07))'
    says_times 1 '^  heavy  *hot.c:'
    cp "$PROGRAMS/process" mine
    job 0 mpitime report "$PWD" -o r.json
    sampled '.functions[0].name | startswith("mine+0x")'
    sampled 'any(.warnings[]; test("mine has changed"))'
}

@test "C++ and Fortran functions have the names that their authors wrote, under the open region" {
    cat >solver.cpp <<'END'
#include <mpi.h>
#include <mpitime.h>
#include <vector>
extern "C" void drive_();
namespace physics {
template <class T> struct Grid {
    __attribute__((noinline)) T sweep(const std::vector<volatile T *> &cells) const {
        for (long i = 0; i < 60000000; i++) *cells[i % cells.size()] += 1;
        return *cells[0];
    }
};
}
int main(int argc, char **argv) {
    volatile double cell = 0;
    MPI_Init(&argc, &argv);
    mpitime_begin("solve");
    physics::Grid<double>().sweep({&cell, &cell});
    mpitime_end("solve");
    drive_();
    return MPI_Finalize();
}
END
    cat >chemistry.f90 <<'END'
module chemistry
contains
    subroutine react(total)
        real(8), volatile :: total
        do i = 1, 60000000
            total = total + 1
        end do
    end subroutine
end module
subroutine drive()
    use chemistry
    real(8), volatile :: total
    total = 0
    call react(total)
end subroutine
END
    gfortran -O2 -g -fno-inline -c chemistry.f90
    # shellcheck disable=SC2046
    mpicxx -O2 -g -DOMPI_SKIP_MPICXX -o solver solver.cpp chemistry.o $(pkg-config --cflags --libs mpitime)
    job 0 "${FULL[@]}" mpirun -n 1 ./solver
    sampled 'function("chemistry::react") | (.file | endswith("chemistry.f90")) and (.line | IN(5, 6))'
    sampled '[.functions[] | select(.name | test("^physics::Grid<double>::sweep\\("))][0] as $sweep |
        $sweep.line == 8 and stacks($sweep.name) == [["solve", "main", $sweep.name]]'
    says_times 1 '^  physics::Grid::sweep  *solver.cpp:8 '
}

@test "ranks may differ in their detail, and a sampler that does not exist is refused" {
    job 0 mpitime --detail basic -o r.json mpirun -n 1 "$PROGRAMS/hot" short : \
        -n 1 env OMPI_MCA_mpitime_detail=full "$PROGRAMS/hot" short
    sampled '.sampling.ranks == 1 and function("heavy").self.max_rank == 1'
    says "Only 1 of the ranks was sampled."
    job 0 mpitime --detail basic -o r.json mpirun -n 1 "$PROGRAMS/hot" short
    sampled '[has("sampling", "functions", "stacks")] == [false, false, false]'
    job 125 mpitime --sampler pref true
    says perf
}

@test "a rate that is given does not fall" {
    job 0 "${FULL[@]}" mpirun -n 1 "$PROGRAMS/hot" halves 0.7
    sampled '.sampling.rate == 2000 and (function("folded_in").self.mean | near(0.7; 0.15))'
}

@test "full detail is the command's default, which a parameter file overrides, and not a parameter's" {
    job 0 mpitime -o r.json mpirun -n 1 "$PROGRAMS/hot" short
    sampled '.sampling.rate == 199'
    OMPI_MCA_mpitime_enable=1 OMPI_MCA_mpitime_output=r.json job 0 mpirun -n 1 "$PROGRAMS/regions" uneven
    sampled 'has("sampling") | not'
    mkdir -p .openmpi
    echo 'mpitime_detail = basic' >.openmpi/mca-params.conf
    job 0 mpitime -o r.json mpirun -n 1 "$PROGRAMS/hot" short
    sampled 'has("sampling") | not'
}

@test "the headline names the function that runs while an OpenMP team idles" {
    cat >hybrid.c <<'END'
#include <mpi.h>
#include <time.h>
#define WORK(name) __attribute__((noinline)) void name(double seconds) { struct timespec a, b; \
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &a); do { for (volatile int i = 0; i < 100000; i++) {} \
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &b); } while (b.tv_sec - a.tv_sec + (b.tv_nsec - a.tv_nsec) / 1e9 < seconds); }
WORK(shared_out)
WORK(by_itself)
int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
#pragma omp parallel num_threads(2)
    shared_out(0.2);
    by_itself(0.15);
    return MPI_Finalize();
}
END
    mpicc -O2 -g -fopenmp -fno-ipa-icf -o hybrid hybrid.c
    job 0 "${FULL[@]}" mpirun -n 1 --bind-to none ./hybrid
    says "The heaviest function is shared_out (hybrid.c:6)"
    says "The heaviest function of the serial part is by_itself (hybrid.c:7)"
    sampled '(function("by_itself") | .serial == .self.mean) and (function("shared_out") | has("serial") | not)'
}

@test "names are found when MPI_Finalize runs inside dlclose, and with huge thread-local data" {
    echo '#include <mpi.h>
          __attribute__((destructor)) static void end(void) { MPI_Finalize(); }' >guard.c
    echo '#include <dlfcn.h>
          #include <mpi.h>
          _Thread_local char huge[6000000];
          int main(int argc, char **argv) { void *guard = dlopen("./guard.so", RTLD_NOW); MPI_Init(&argc, &argv);
              for (volatile long i = 0; i < 100000000; i++) {} return dlclose(guard) + huge[argc]; }' >host.c
    mpicc -shared -fPIC -o guard.so guard.c
    mpicc -g -o host host.c
    timeout 20 mpirun -n 1 ./host || skip "this MPI can't do that by itself"
    job 0 timeout 20 "${FULL[@]}" mpirun -n 2 ./host
    sampled '.functions[0] | .name == "main" and .line == 5'
}

@test "a file without a build id is known by its time of change" {
    objcopy --remove-section .note.gnu.build-id "$PROGRAMS/hot" mine 2>/dev/null
    run --separate-stderr "${FULL[@]}" mpirun -n 1 ./mine kill
    sampled '.functions[0].name == "heavy"'
    touch -d tomorrow mine
    job 0 mpitime report "$PWD" -o r.json
    sampled '.functions[0].name | startswith("mine+0x")'
}

@test "the text shortens C++ names, keeps one rank's heavy function, and does not guess at gaps" {
    local sample=$TOP/test/formats/version-1-functions.json pair
    for pair in 'void apply_operator<double, 3>(std::vector<int>&)|apply_operator' 'void constrain<3>(double*)|constrain' \
        'Grid<2>::operator()(int) const|Grid::operator()' '(anonymous namespace)::f(int)|f'; do
        jq '.functions[0].name = $name' --arg name "${pair%|*}" "$sample" >r.json
        job 0 mpitime report r.json
        [[ $output == *"  ${pair#*|}  "* ]]
    done
    jq '.job.wall = 100 | .functions[1].self.max = 80 | .sampling += {complete_ranks: 1, compute: 50}' "$sample" >r.json
    job 0 mpitime report r.json
    [[ $output == *'  boundary  '*' 80.0 s '* && $output != *'  step  '* && $output == *'not sampled 50%'* ]]
}
