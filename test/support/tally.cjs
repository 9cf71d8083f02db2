// Mocha's usual report, plus the counts in a file for the test script to add up.
const { writeFileSync } = require('node:fs');
const { reporters } = require('mocha');

module.exports = class extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    runner.once('end', () => writeFileSync(options.reporterOptions.file, JSON.stringify(runner.stats)));
  }
};
