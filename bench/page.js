// How long a page takes to open, and to answer, in headless Chromium.
//
//     node bench/page.js FILE.html
import { withPage } from '../test/page/browser.js';

const ROUNDS = 5;

/**
 * @param {string} label
 * @param {(round: number) => Promise<unknown>} action
 */
async function measure(label, action) {
    const times = [];
    for (let round = 0; round < ROUNDS; round++) {
        const start = performance.now();
        await action(round);
        times.push(performance.now() - start);
    }
    const median = times.sort((one, other) => one - other)[(ROUNDS - 1) / 2];
    console.log(`${label.padEnd(24)}${median.toFixed(0).padStart(6)} ms`);
}

await withPage(process.argv[2], async (page) => {
    await measure('page: open', () => page.reload());
    await measure('page: zoom the heat map', (round) =>
        page.locator('.heat').press(round % 2 ? 'Escape' : 'Enter'),
    );
    await measure('page: zoom the call tree', () => page.locator('.icicle').press('Home'));
    await measure('page: sort', (round) =>
        page
            .locator('#regions th button')
            .nth(round + 1)
            .click(),
    );
    await measure('page: search', (round) => page.getByRole('searchbox').fill(`block ${round}`));
});
