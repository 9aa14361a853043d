"""The one record, and the types that every stage of the pipeline shares."""
