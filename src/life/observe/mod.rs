//! What users take from a run.
