// Prints the result of a job that is too large to run in a test.
//
//     node invent.js RANKS RANKS_A_NODE SLOW_RANK SMALL_REGIONS
//
// The slow rank spends 6 s more than the others in "solve > stencil", and they wait for it.
const [size, ranksANode, slowRank, smallRegions] = process.argv.slice(2).map(Number);

const ranks = Array.from({ length: size }, (_, rank) => rank);
const sum = (/** @type {number[]} */ values) => values.reduce((total, value) => total + value, 0);
const rounded = (/** @type {number} */ value) => Number(value.toFixed(9));

/**
 * Within 2% of a time, by rank.
 * @param {number} time
 */
function around(time) {
    return ranks.map((rank) => time * (1 + 0.02 * Math.sin(time * rank * rank)));
}

/** @param {number[][]} parts */
function added(...parts) {
    return ranks.map((rank) => sum(parts.map((part) => part[rank])));
}

/** @param {number[]} values */
function spread(values) {
    const [min, max, mean] = [
        Math.min(...values),
        Math.max(...values),
        sum(values) / values.length,
    ];
    const stddev = Math.sqrt(sum(values.map((value) => (value - mean) ** 2)) / values.length);
    return { min, mean, max, stddev, min_rank: values.indexOf(min), max_rank: values.indexOf(max) };
}

/**
 * @param {string[]} path
 * @param {number[]} self by rank, or one for all
 * @param {number[]} time likewise
 */
function region(path, self, time = self) {
    const { min, mean, max } = spread(time);
    return {
        path,
        kind: path[path.length - 1].startsWith('MPI_') ? 'mpi' : 'user',
        ranks: size,
        calls: size,
        bytes: 0,
        time: spread(time),
        self: spread(self),
        thread_time: mean * size,
        call: { min, max },
        self_by_rank: self.length === size ? self.map(rounded) : undefined,
    };
}

const smallTimes = Array.from({ length: smallRegions }, (_, index) => 1e-5 + 1e-9 * index);
const small = ranks.map(() => sum(smallTimes));
const stencil = around(20).map((time, rank) => (rank === slowRank ? 26 : time));
const [init, mesh, boundary, halo, loop] = [2, 3, 4, 1.5, 0.5].map(around);
const compute = added(mesh, stencil, boundary, loop, small);
const busy = added(compute, halo);
const span = Math.max(...busy) + 0.5;
const wait = busy.map((time) => span - time);

const result = {
    format: 'mpitime',
    version: 1,
    job: {
        command: ['./ocean', '--grid', '8192'],
        ranks: size,
        nodes: Math.ceil(size / ranksANode),
        mpi: 'an invented MPI',
        wall: span + 3,
        complete: true,
        phases: {
            launch: 0.75,
            startup: 2,
            compute: spread(compute).mean,
            mpi: span - spread(compute).mean,
            shutdown: 0.25,
        },
    },
    timer: { name: 'tsc', unit: 's' },
    efficiency: {
        parallel: spread(compute).mean / span,
        communication: spread(compute).max / span,
    },
    regions: [
        region(['MPI_Init'], init),
        region(['read mesh'], mesh, added(mesh, small)),
        ...smallTimes.map((time, index) => region(['read mesh', `block ${index}`], [time])),
        region(['solve'], loop, added(loop, stencil, boundary, halo, wait)),
        region(['solve', 'stencil'], stencil),
        region(['solve', 'boundary'], boundary, added(boundary, halo)),
        region(['solve', 'boundary', 'MPI_Waitall'], halo),
        region(['solve', 'MPI_Allreduce'], wait),
    ],
    ranks: ranks.map((rank) => ({
        rank,
        host: `n${String(Math.floor(rank / ranksANode)).padStart(3, '0')}`,
        timer: 'tsc',
        wall: span + 2.25,
        compute: compute[rank],
        mpi: span - compute[rank],
    })),
};
process.stdout.write(JSON.stringify(result));
