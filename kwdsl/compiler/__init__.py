"""Turns a rulebook's files into a program. The stages, in order:

| Stage | Modules |
|---|---|
| Read the files | `gathering`, `texts`, `corrections`, `sources` |
| Parse | `parser`, `parse`, `misreadings`, `syntax` |
| Apply variants | `assemble` |
| Build the components | `components`, `grid`, `hexsides`, `maps`, `sheets`, `charts`, `tables` |
| Resolve names and check types | `names`, `declare`, `lookup`, `checker` |
| Attach and lower | `guards`, `attach`, `growth`, `looks`, `doctrine`, `code`, `blocks`, `lower` |
| Check examples and questions | `scripts`, `questions` |
| Warn of likely slips | `lint` |

`pipeline` runs them, and `cache` keeps the result.
"""
