"""Turns a rulebook's files into a program. Each folder imports only from those above it in this table.

| Folder | Takes | Gives |
|---|---|---|
| `load` | Paths | `Sources`: the texts of the game and of each variant |
| `syntax` | A text | The typed syntax tree of `syntax.ast` |
| `assemble` | The trees | An `Assembly`: one list of clauses, with the variants applied |
| `check` | An expression and its scope | A typed expression of the program. The next three call it as they need it |
| `components` | The assembly | `Components`: the kinds, board, pieces, states and tables |
| `lower` | The assembly and the components | The `Program` |
| `verify` | The program | Checked examples, and warnings |

`pipeline` runs them. They all report faults through `diagnostics`, and `cache` keeps slow results on disk.
"""
