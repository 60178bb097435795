"""The language server. Only `server`, `buffers` and `checking` speak the protocol.

| Job | Modules |
|---|---|
| Which rulebook a file is part of, and its text as the editor has it | `homes`, `buffers` |
| A tree for text that does not parse | `expecting`, `mending` |
| What is declared | `sites`, `symbols`, `builtin`, `book` |
| What a name means where it stands | `roles`, `scopes`, `meanings` |
| Answers | `checking`, `navigation`, `hover`, `completion` |

Diagnostics are the compiler's. The rest reads only syntax trees, since text that is being typed seldom compiles.
"""
