declare const RADIOPRINT_VERSION: string | undefined;

/** The package's version and its commit, which the bundler fills in. */
export const CODE_VERSION = typeof RADIOPRINT_VERSION === 'string' ? RADIOPRINT_VERSION : 'unbundled';
