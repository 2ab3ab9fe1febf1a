'use strict';

const { configs } = require('@eslint/js');

module.exports = [
  { ignores: ['oldest/', 'newest/'] },
  configs.recommended,
  { languageOptions: { sourceType: 'commonjs', globals: { __dirname: 'readonly', console: 'readonly', process: 'readonly' } } },
];
