"""What libraries need beyond their declared requirements."""

CALLS_WITH_NEEDS = {
    "to_markdown": "pandas",
    "to_parquet": "pandas",
    "read_excel": "pandas",
    "write_image": "plotly",
}
