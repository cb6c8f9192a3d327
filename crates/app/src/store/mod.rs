//! The store of session records, and the checks that prove work is done.
