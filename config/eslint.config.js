// For the HTML page and its tests.
import js from '@eslint/js';

export default [
    js.configs.recommended,
    {
        rules: {
            'no-undef': 'off', // tsc knows the globals
            curly: 'error',
            eqeqeq: 'error',
            'no-shadow': 'error',
            'no-var': 'error',
            'prefer-const': 'error',
            'no-eval': 'error',
            'max-lines': ['error', 400],
            // A name must never become markup.
            'no-restricted-properties': [
                'error',
                { property: 'innerHTML' },
                { property: 'outerHTML' },
                { property: 'insertAdjacentHTML' },
            ],
        },
    },
];
