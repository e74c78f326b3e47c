// The CommonJS build, since the other needs `import.meta.url`, which a CommonJS bundle does not have.
import tinyglobby = require("tinyglobby");

export const { glob } = tinyglobby;
