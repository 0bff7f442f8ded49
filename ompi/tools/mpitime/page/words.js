// Figures and names as people read them, rounded as in the text report.

/** @import { Figure } from './result.js' */

export const NOT_MEASURED = 'not measured';

/**
 * Three significant digits, in the first unit that allows it. The first can't be divided.
 * @param {number} value
 * @param {string[]} units each a thousand of the last
 */
function scaled(value, units) {
    let unit = 0;
    for (; unit + 1 < units.length && value >= 999.5; unit++) {
        value /= 1000;
    }
    const decimals = unit === 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    return (Math.round(value * 10 ** decimals) / 10 ** decimals).toFixed(decimals) + units[unit];
}

/** @param {Figure | undefined} value */
export function seconds(value) {
    if (value === null || value === undefined) {
        return NOT_MEASURED;
    }
    return value === 0 ? '0 s' : scaled(Math.round(value * 1e9), [' ns', ' µs', ' ms', ' s']);
}

/** @param {number} value */
export function count(value) {
    return value < 100000
        ? Math.round(value).toLocaleString('en')
        : scaled(value, ['', 'k', 'M', 'G', 'T', 'P', 'E']);
}

/** @param {number} value */
export function bytes(value) {
    return scaled(value, [' B', ' kB', ' MB', ' GB', ' TB', ' PB', ' EB']);
}

/** @param {Figure} fraction */
export function percent(fraction) {
    if (fraction === null) {
        return NOT_MEASURED;
    }
    return fraction > 0 && fraction < 0.005 ? '<1%' : `${Math.round(100 * fraction)}%`;
}

/**
 * @param {Figure} part
 * @param {Figure} whole
 * @returns {Figure}
 */
export function ratio(part, whole) {
    return part !== null && whole ? part / whole : null;
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function several(number, noun) {
    return `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
}

/**
 * Such as "ranks 0–3, 8".
 * @param {number[]} ranks in rising order
 */
export function rankList(ranks) {
    const mostRanges = 8;
    const ranges = [];
    let first = 0;
    while (first < ranks.length && ranges.length < mostRanges) {
        let last = first;
        while (ranks[last + 1] === ranks[last] + 1) {
            last++;
        }
        ranges.push(last > first ? `${ranks[first]}–${ranks[last]}` : `${ranks[first]}`);
        first = last + 1;
    }
    const rest = first < ranks.length ? ` and ${ranks.length - first} more` : '';
    return `${ranks.length === 1 ? 'rank' : 'ranks'} ${ranges.join(', ')}${rest}`;
}

/**
 * Spells out controls, and the marks that would reverse the text after them.
 * @param {string} text
 */
export function visible(text) {
    return text.replace(
        /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu,
        (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
}
