"""DataFrames and Datasets in, tables and highlighted text out. pandas is never required."""
