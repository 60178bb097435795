"""What a finished simulation leaves in its folder: the report page, spreadsheets and sample games."""
