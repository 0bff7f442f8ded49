# Annotations from Fortran, Python and C++, with their examples.
# shellcheck disable=SC2016,SC2154,SC2046
load common

export PYTHONPATH=$PREFIX/lib/mpitime/python PYTHONDONTWRITEBYTECODE=1

needs_mpi4py() {
    [[ -n ${PYTHON_WITH_MPI4PY:-} ]] || skip "no mpi4py for this MPI"
}

@test "Fortran: names lose their trailing blanks, and set, query and report work" {
    mpifort -O2 -fopenmp -o annotated "$TOP/test/programs/annotated.f90" \
        $(pkg-config --cflags --libs mpitime-fortran)
    job 0 mpirun -n 2 ./annotated off
    [[ -z $stderr && ! -e by_type.json ]]
    job 0 mpitime -q -o r.json mpirun -n 2 ./annotated on
    reports 1
    holds r.json '[.regions[] | select(.kind == "user") | [.path, .calls]] | sort == [
        [[""], 6], [["a"], 20], [["ab"], 26], [["ab", "ab c"], 6], [["abc"], 20], [["colour 0"], 4000],
        [["colour 1"], 4000], [["first"], 2], [["second"], 2], [["x" * 4096], 2]]'
    holds r.json 'row(["second", "MPI_Barrier"]).calls == 2 and .job.labels == {from: "fortran"} and
        all(.warnings[]; test("mpitime_(begin|end)|open|overlap") | not)'
    holds by_type.json '.job.ranks == 2 and row(["ab"]).calls == 26'
    holds by_handle.json 'row(["mpitime_report"]).calls == 4'
}

@test "Fortran: the installed source is standard, and serves a program without MPI" {
    echo 'use mpitime
        call mpitime_begin("a "); call mpitime_begin(repeat("x", 9000))
        call mpitime_end(repeat("x", 9000)); call mpitime_end("a"); end' >serial.f90
    gfortran -std=f2003 -Wall -Wextra -Werror -c "$(pkg-config --variable=includedir mpitime)/mpitime.f90"
    gfortran -o serial serial.f90 mpitime.o $(pkg-config --libs mpitime-core)
    job 0 mpitime -o r.json ./serial
    holds r.json 'names == ["a", "a > (past a limit)"]'
}

@test "Fortran: the example" {
    mpifort -O2 -o wave "$TOP/examples/wave.f90" $(pkg-config --cflags --libs mpitime-fortran)
    job 0 mpitime -o r.json mpirun -n 2 ./wave
    [[ $output == 'mean height: 1.0000'*'a step took'* ]]
    holds r.json 'row(["solve", "advect"]).calls == 4000 and row(["solve", "MPI_Sendrecv"]).bytes == 8 * 4000'
}

@test "Python: regions, decorators, threads, set and query" {
    job 0 /usr/bin/python3 "$TOP/test/programs/annotated.py" serial off
    [[ -z $stderr ]]
    job 0 mpitime -o r.json /usr/bin/python3 "$TOP/test/programs/annotated.py" serial on
    holds r.json '"Solver.factorial" as $f | [.regions[] | [.path, .calls]] | sort == [
        [[$f], 1], [[$f, $f], 1], [[$f, $f, $f], 1], [["größe "], 1], [["half \\ud800"], 1],
        [["nul\\x00"], 1], [["outer"], 1], [["outer", "named"], 1], [["shared"], 2000], [["sleep"], 1]]'
    holds r.json '.job.labels == {from: "python"} and .warnings == []'
}

@test "Python: a copy of the module finds the command's library, and does nothing without one" {
    cp -r "$PYTHONPATH/mpitime" .
    local program=(env PYTHONPATH=. PATH=/nowhere /usr/bin/python3 "$TOP/test/programs/annotated.py" serial)
    job 0 mpitime -o r.json "${program[@]}" on
    holds r.json 'row(["shared"]).calls == 2000'
    job 0 "${program[@]}" off
    [[ -z $stderr ]]
    OMPI_MCA_mpitime_enable=1 job 0 "${program[@]}" off
    says "Python's regions are not timed"
}

@test "Python: regions hold mpi4py's calls, and report takes its communicators" {
    needs_mpi4py
    job 0 mpirun -n 3 "$PYTHON_WITH_MPI4PY" "$TOP/test/programs/annotated.py" parallel off
    [[ ! -e pair0.json ]]
    job 0 mpitime -o r.json mpirun -n 3 "$PYTHON_WITH_MPI4PY" "$TOP/test/programs/annotated.py" parallel on
    reports 1
    holds r.json 'row(["exchange", "MPI_Barrier"]).calls == 3 and row(["import"]).ranks == 3 and .warnings == []'
    holds pair0.json 'row(["exchange"]).calls == 2'
    holds pair1.json 'row(["exchange"]).calls == 1'
}

@test "Python: the example" {
    needs_mpi4py
    job 0 mpitime -o r.json mpirun -n 2 "$PYTHON_WITH_MPI4PY" "$TOP/examples/pi.py" 3
    [[ $output == 'pi is 3.14159265'*'a round took'* ]]
    holds r.json 'row(["solve", "integrate"]).calls == 6 and any(names[]; startswith("solve > sum > MPI_"))'
}

@test "Python: load reads a result, also an edited one, and names the fault in any other file" {
    job 0 mpitime -o r.json mpirun -n 2 "$PROGRAMS/regions" odd_names
    { printf '\xef\xbb\xbf' && jq -S . r.json | sed 's/$/\r/'; } >edited.json
    head -n 12 r.json >bad1.json
    echo '[1]' >bad2.json
    jq '.version = 2' r.json >bad3.json
    jq '.regions[1].time.mean = "slow"' r.json >bad4.json
    job 0 /usr/bin/python3 -c 'import json, mpitime
assert mpitime.load("edited.json") == mpitime.load("r.json") == json.load(open("r.json", encoding="utf-8"))
for number in 1, 2, 3, 4:
    try:
        mpitime.load(f"bad{number}.json")
    except mpitime.ResultError as error:
        print(error)'
    [[ ${lines[0]} == 'bad1.json: line 13, column 1: the file is cut short'* ]]
    [[ ${lines[1]} == 'bad2.json: not a result of mpitime'* ]]
    [[ ${lines[2]} == 'bad3.json: the result has version 2'* ]]
    [[ ${lines[3]} == 'bad4.json: regions[1].time.mean should be a number' ]]
}

@test "C++: the example" {
    mpicxx -O2 -DOMPI_SKIP_MPICXX -o sort "$TOP/examples/sort.cpp" $(pkg-config --cflags --libs mpitime)
    job 0 mpitime -o r.json mpirun -n 2 ./sort
    [[ $output == 'rank 0 has the numbers up to 0.'[45]* ]]
    holds r.json 'row(["own range", "exchange", "MPI_Alltoallv"]).bytes == 2 * 8e6 and
        (.totals[] | select(.name == "sort") | .calls == 4)'
}
