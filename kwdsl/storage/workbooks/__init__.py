"""Workbooks in the .xlsx and .ods formats.

`text` names their sheets and cells, and needs no library. `read` and `write` are imported only when a workbook is met.
"""
