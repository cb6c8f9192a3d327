//! The messages that exist in English and Simplified Chinese.
