//! Handing work to another person or host: keys, bundles, the inbox and files.
