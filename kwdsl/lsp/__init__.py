"""The language server. A module imports only from its own row and the rows below it, and there are no cycles.

| Job | Modules |
|---|---|
| Receive requests and send answers | `server` |
| Work out the answers | `features/`: `completion`, `hover`, `navigation`, `diagnostics` |
| Resolve the name at a place | `names/`: `resolver`, `scopes`, `roles` |
| Index what is declared | `names/`: `index`, `sheets`, `builtin`, `symbols`, `ancestry` |
| Get a syntax tree from text that does not parse | `recovery`, `next_tokens` |
| Read a file's text as the editor has it, and find its rulebook | `buffers`, `workspace` |

Only `server`, `buffers` and `features.diagnostics` use the protocol's types.

Diagnostics are the compiler's. The other features read only syntax trees, since text that is being typed seldom
compiles. So the server has a resolver of its own, and tests/lsp/test_against_compiler.py checks that it binds each name
in the shipped rulebooks to the same declaration as the compiler does.
"""
