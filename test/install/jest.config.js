// `npm run test:install` reaches the npm registry and takes minutes, so it is not part of `npm test`.
module.exports = { ...require("../../jest.config"), rootDir: "../..", roots: [__dirname], testPathIgnorePatterns: [] };
