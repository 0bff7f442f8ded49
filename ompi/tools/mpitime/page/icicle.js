// The call tree as an icicle: callers above, and each region as wide as its time.
import {
    across,
    button,
    fill,
    make,
    note,
    onKeys,
    pairList,
    putCursor,
    section,
    swatch,
} from './dom.js';
import { blockOf, layOut, wholeBlock } from './icicle_layout.js';
import { KIND_LABELS, pathText, shareOf } from './model.js';
import { bytes, count, percent, ratio } from './words.js';

/** @import { Block, Cell } from './icicle_layout.js' */
/** @import { Model, Region } from './model.js' */

/** Narrower cells have no room for a word. */
const LEAST_LABELLED = 0.025;

/**
 * @param {Model} model
 * @param {Block} block
 */
function describe(model, { region, name, weight }) {
    const { word, parallel } = model;
    if (!region) {
        return [
            make('strong', {}, name),
            pairList('figures', [
                [model.counts ? 'instructions' : 'time', word(weight)],
                ['share', percent(ratio(weight, model.whole))],
            ]),
        ];
    }
    const { time, self, calls, call, kind, ranks, threads, ...figures } = region.figures;
    const share = shareOf(model, region);
    const all = model.result.ranks.length;
    return [
        make('strong', {}, swatch(kind), pathText(region.path)),
        pairList('figures', [
            [parallel ? 'mean' : 'total', word(time.mean)],
            ['share', share !== null && percent(share)],
            ['self', word(self.mean)],
            [`min, rank ${time.min_rank}`, parallel && word(time.min)],
            [`max, rank ${time.max_rank}`, parallel && word(time.max)],
            ['ranks', ranks < all && `${count(ranks)} of ${count(all)}`],
            ['calls', count(calls)],
            ['one call', calls > 1 && `${word(call.min)} to ${word(call.max)}`],
            ['sent', figures.bytes > 0 && bytes(figures.bytes)],
            [`on ${threads} threads`, threads !== undefined && word(figures.thread_time)],
        ]),
    ];
}

export class Icicle {
    #model;
    /** @type {Block[]} from the whole run to what fills the width */
    #trail;
    /** @type {Map<Cell, HTMLElement>} */
    #drawn = new Map();
    /** @type {Cell} */
    #cursor;
    #chart = make('div', { class: 'icicle', tabindex: 0, role: 'tree', 'aria-label': 'Call tree' });
    #crumbs = make('div', { class: 'crumbs' });
    #details = make('div', { class: 'readout' });

    /** @param {Model} model */
    constructor(model) {
        this.#model = model;
        this.#trail = [wholeBlock(model)];
        this.#cursor = this.#draw();
        onKeys(this.#chart, {
            ArrowLeft: () => this.#step(-1),
            ArrowRight: () => this.#step(1),
            ArrowUp: () => this.#point(this.#cursor.parent),
            ArrowDown: () => this.#point(this.#cursor.children[0]),
            Enter: () => this.#zoom(this.#cursor),
            Escape: () => this.#backTo(this.#trail.length - 2),
            Home: () => this.#backTo(0),
        });
        const kinds = new Set(model.regions.map((region) => String(region.figures.kind)));
        const legend = Object.entries(KIND_LABELS)
            .filter(([kind]) => kinds.has(kind) && !model.counts)
            .map(([kind, label]) => make('span', {}, swatch(kind), label));
        this.element = section(
            'tree',
            'Call tree',
            note(
                `Width is ${model.counts ? 'instructions' : 'time'}`,
                model.parallel && ', as a mean over all ranks',
                '. Click a region to zoom in, or use the arrow keys, Enter and Escape.',
            ),
            make(
                'div',
                { class: 'tools' },
                this.#crumbs,
                make('div', { class: 'legend' }, ...legend),
            ),
            this.#chart,
            this.#details,
        );
    }

    /**
     * Zooms to a region, and brings the chart into view.
     * @param {Region} region
     */
    reveal(region) {
        const line = [];
        for (let at = /** @type {Region | null} */ (region); at; at = at.parent) {
            line.unshift(blockOf(at));
        }
        this.#trail = [this.#trail[0], ...line];
        this.#draw();
        this.#chart.focus({ preventScroll: true });
        this.element.scrollIntoView();
    }

    /** @param {Cell | null | undefined} cell */
    #point(cell) {
        const element = cell && this.#drawn.get(cell);
        if (cell && element) {
            this.#cursor = cell;
            putCursor(this.#chart, element);
            fill(this.#details, describe(this.#model, cell.block));
        }
    }

    /** @param {number} direction */
    #step(direction) {
        const row = [...this.#drawn.keys()].filter((cell) => cell.level === this.#cursor.level);
        this.#point(row[row.indexOf(this.#cursor) + direction]);
    }

    /**
     * The cell at the top zooms out.
     * @param {Cell} cell
     */
    #zoom(cell) {
        if (!cell.parent) {
            this.#backTo(this.#trail.length - 2);
            return;
        }
        const line = [];
        for (let at = cell; at.parent; at = at.parent) {
            line.unshift(at.block);
        }
        this.#trail.push(...line);
        this.#draw();
    }

    /** @param {number} index in the trail */
    #backTo(index) {
        const left = this.#trail.splice(Math.max(index, 0) + 1)[0];
        this.#draw();
        const cameFrom = (/** @type {Cell} */ { block }) =>
            left && block.region === left.region && block.members[0] === left.members[0];
        this.#point([...this.#drawn.keys()].slice(1).find(cameFrom));
        this.#chart.focus({ preventScroll: true });
    }

    /** @param {Cell} cell */
    #cellElement(cell) {
        const { name, weight, region } = cell.block;
        const figure = this.#model.word(weight);
        const element = make(
            'div',
            {
                class: `cell ${region?.figures.kind ?? 'plain'}`,
                style: `${across(cell.start, cell.width)} --level: ${cell.level}`,
                role: 'treeitem',
                'aria-level': cell.level + 1,
                'aria-label': `${name}, ${figure}`,
            },
            cell.width >= LEAST_LABELLED && make('span', {}, name, ' ', make('small', {}, figure)),
        );
        element.addEventListener('pointermove', () => cell === this.#cursor || this.#point(cell));
        element.addEventListener('click', () => this.#zoom(cell));
        return element;
    }

    /**
     * Names the gap at the end of the first level, which without annotations is most of a run.
     * @param {Cell} top
     */
    #gap({ block, children }) {
        const last = children.at(-1);
        const start = last ? last.start + last.width : 0;
        if (!last || 1 - start < LEAST_LABELLED) {
            return null;
        }
        const { complete, mpi } = this.#model.result.job;
        const outside = mpi ? 'outside MPI and any region' : 'outside any region';
        // A rank of an incomplete job may have ended before the others.
        const name = block.region ? 'self' : complete ? outside : 'the rest';
        // No figure, since the width is not one where threads overlap.
        return make(
            'div',
            {
                class: 'cell gap',
                style: `${across(start, 1 - start)} --level: 1`,
                'aria-hidden': true,
            },
            make('span', {}, name),
        );
    }

    #draw() {
        const cells = layOut(this.#model, this.#trail[this.#trail.length - 1]);
        this.#drawn = new Map(cells.map((cell) => [cell, this.#cellElement(cell)]));
        fill(this.#chart, [...this.#drawn.values(), this.#gap(cells[0])]);
        // It never shrinks, or the page would move under the pointer.
        const levels = Number(this.#chart.style.getPropertyValue('--levels'));
        const needed = cells[cells.length - 1].level + 1;
        this.#chart.style.setProperty('--levels', String(Math.max(levels, needed)));
        const crumbs = this.#trail.map(({ name }, index) =>
            button(name, () => this.#backTo(index)),
        );
        fill(this.#crumbs, crumbs.length > 8 ? [crumbs[0], '…', ...crumbs.slice(-6)] : crumbs);
        this.#point(cells[0]);
        return cells[0];
    }
}
