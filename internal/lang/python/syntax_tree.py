"""Reads Python source on standard input, and prints it as the JSON of a kit.Node. Needs Python 3.8."""

from __future__ import annotations

import ast
import json
import sys
from collections.abc import Sequence
from typing import Any, TypedDict


class Node(TypedDict):
    kind: str
    text: str
    children: list[Node]
    line: int
    start: int
    end: int


source = sys.stdin.buffer.read()
line_starts = [0, 0]
for line in source.splitlines(keepends=True):
    line_starts.append(line_starts[-1] + len(line))


def node(at: Any, kind: str, text: str = "", *children: Node | None) -> Node:
    """Leaves out the children that are None. If at has no position, it gets its children's."""
    present = [child for child in children if child is not None]
    made: Node = {"kind": kind, "text": text, "children": present, "line": 0, "start": 0, "end": 0}
    placed = [child for child in present if child["line"]]
    if getattr(at, "end_lineno", None):
        made["line"] = at.lineno
        made["start"] = line_starts[at.lineno] + at.col_offset
        made["end"] = line_starts[at.end_lineno] + at.end_col_offset
    elif placed:
        made["line"], made["start"], made["end"] = placed[0]["line"], placed[0]["start"], placed[-1]["end"]
    return made


def each(parts: Sequence[ast.AST]) -> list[Node]:
    return [convert(part) for part in parts]


def block(statements: Sequence[ast.stmt]) -> Node | None:
    return node(None, "block", "", *each(statements)) if statements else None


def wrap(kind: str, part: ast.AST | None) -> Node | None:
    return node(part, kind, "", convert(part)) if part else None


def unpacked(part: ast.expr | None) -> list[Node]:
    """The elements of `a, b`, or else the part itself."""
    if part is None:
        return []
    return each(part.elts) if isinstance(part, ast.Tuple) and len(part.elts) > 1 else [convert(part)]


def assignment(
    at: ast.AST, targets: Sequence[Node], values: Sequence[Node | None], annotation: ast.expr | None = None
) -> Node:
    only_names = all(target["kind"] in ("name", "list") for target in targets)
    kind, text = ("define", "") if only_names else ("assign", "=")
    return node(at, kind, text, node(at, "list", "", *targets), node(at, "list", "", *values), wrap("type", annotation))


def parameters(at: ast.AST, args: ast.arguments) -> Node:
    def one(arg: ast.arg, default: ast.expr | None = None, rest: str = "") -> Node:
        mark = node(arg, "rest", rest) if rest else None
        return node(arg, "param", arg.arg, mark, wrap("type", arg.annotation), wrap("default", default))

    positional = args.posonlyargs + args.args
    defaults = [*[None] * (len(positional) - len(args.defaults)), *args.defaults]
    made = [one(arg, default) for arg, default in zip(positional, defaults)]
    if args.vararg:
        made.append(one(args.vararg, rest="*"))
    made += [one(arg, default) for arg, default in zip(args.kwonlyargs, args.kw_defaults)]
    if args.kwarg:
        made.append(one(args.kwarg, rest="**"))
    for param in made[: len(args.posonlyargs)]:
        param["children"].append(node(None, "other", "positional only"))
    keywords_from = len(positional) + bool(args.vararg)
    for param in made[keywords_from : keywords_from + len(args.kwonlyargs)]:
        param["children"].append(node(None, "other", "keyword only"))
    return node(at, "params", "", *made)


def decorated(at: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, kind: str, *parts: Node | None) -> Node:
    decorators = [node(decorator, "decorator", "", convert(decorator)) for decorator in at.decorator_list]
    made = node(at, kind, at.name, *decorators, *parts, *each(getattr(at, "type_params", [])))
    if decorators:
        made["line"] = decorators[0]["line"]
        made["start"] = source.rfind(b"@", 0, decorators[0]["start"])
    return made


class Converter(ast.NodeVisitor):
    def generic_visit(self, n: ast.AST) -> Node:
        words = [type(n).__name__]
        parts: list[Node | None] = []
        # A comprehension makes its variables before it uses them.
        for field, value in sorted(ast.iter_fields(n), key=lambda item: item[0] != "generators"):
            if field in ("ctx", "type_comment", "kind") or value is None or value == []:
                continue
            values = value if isinstance(value, list) else [value]
            if isinstance(values[0], ast.stmt):
                parts.append(block(values))
            elif all(isinstance(one, ast.AST) for one in values):
                parts += each(values)
            else:
                field += "=" + ascii(value)
            words.append(field)
        return node(n, "other", " ".join(words), *parts)

    def visit_Module(self, n: ast.Module) -> Node:
        made = node(None, "file", "", *each(n.body))
        made["line"], made["start"], made["end"] = 1, 0, len(source)
        return made

    def visit_Import(self, n: ast.Import) -> Node:
        imports = []
        for alias in n.names:
            # `import a.b` binds a, and `import a.b as c` binds a.b.
            local = alias.asname or alias.name.split(".")[0]
            module = alias.name if alias.asname else local
            imports.append(node(n, "import", module, node(n, "binding", local)))
            if module != alias.name:
                imports.append(node(n, "import", alias.name, node(n, "binding", alias.name)))
        return imports[0] if len(imports) == 1 else node(n, "block", "", *imports)

    def visit_ImportFrom(self, n: ast.ImportFrom) -> Node:
        def binding(alias: ast.alias) -> Node:
            at = alias if hasattr(alias, "lineno") else n  # it has a position from Python 3.10 on
            return node(at, "binding", alias.asname or alias.name, node(at, "name", alias.name))

        bindings = map(binding, n.names)
        return node(n, "import", "." * n.level + (n.module or ""), *bindings)

    def visit_FunctionDef(self, n: ast.FunctionDef | ast.AsyncFunctionDef) -> Node:
        is_async = isinstance(n, ast.AsyncFunctionDef)
        mark = node(n, "decorator", "", node(n, "literal", "async")) if is_async else None
        results = node(n.returns, "results", "", wrap("type", n.returns)) if n.returns else None
        return decorated(n, "function", mark, parameters(n, n.args), results, block(n.body))

    def visit_AsyncFunctionDef(self, n: ast.AsyncFunctionDef) -> Node:
        return self.visit_FunctionDef(n)

    def visit_Lambda(self, n: ast.Lambda) -> Node:
        return node(n, "function", "", parameters(n, n.args), node(n.body, "block", "", wrap("return", n.body)))

    def visit_ClassDef(self, n: ast.ClassDef) -> Node:
        return decorated(n, "class", node(n, "list", "", *each([*n.bases, *n.keywords])), block(n.body))

    def visit_Expr(self, n: ast.Expr) -> Node:
        made = convert(n.value)
        if made["kind"] == "string" and ">>>" not in made["text"]:
            made["kind"] = "doc"
        return made

    def visit_Assign(self, n: ast.Assign) -> Node:
        if len(n.targets) > 1:
            return self.generic_visit(n)
        targets = unpacked(n.targets[0])
        return assignment(n, targets, [convert(n.value)] if len(targets) == 1 else unpacked(n.value))

    def visit_AnnAssign(self, n: ast.AnnAssign) -> Node:
        return assignment(n, [convert(n.target)], [optional(n.value)], n.annotation)

    def visit_AugAssign(self, n: ast.AugAssign) -> Node:
        return node(n, "assign", type(n.op).__name__ + "=", wrap("list", n.target), wrap("list", n.value))

    def visit_If(self, n: ast.If) -> Node:
        return node(n, "if", "", convert(n.test), block(n.body), block(n.orelse))

    def visit_IfExp(self, n: ast.IfExp) -> Node:
        return node(n, "if", "", convert(n.test), convert(n.body), convert(n.orelse))

    def visit_Match(self, n: ast.Match) -> Node:
        return node(n, "switch", "", convert(n.subject), *each(n.cases))

    def visit_For(self, n: ast.For) -> Node:
        head = assignment(n.iter, unpacked(n.target), [convert(n.iter)])
        return node(n, "loop", "for", head, block(n.body), block(n.orelse))

    def visit_While(self, n: ast.While) -> Node:
        return node(n, "loop", "while", convert(n.test), block(n.body), block(n.orelse))

    def visit_comprehension(self, n: ast.comprehension) -> Node:
        head = assignment(n.iter, unpacked(n.target), [convert(n.iter)])
        keyword = "async for" if n.is_async else "for"
        return node(None, "loop", keyword, head, *[wrap("if", condition) for condition in n.ifs])

    def visit_withitem(self, n: ast.withitem) -> Node:
        value = convert(n.context_expr)
        return assignment(n.context_expr, unpacked(n.optional_vars), [value]) if n.optional_vars else value

    def visit_Try(self, n: ast.Try) -> Node:
        endings = {"else": n.orelse, "finally": n.finalbody}
        last = [node(None, "other", name, block(part)) for name, part in endings.items() if part]
        return node(n, "try", "", block(n.body), *each(n.handlers), *last)

    def visit_Return(self, n: ast.Return) -> Node:
        return node(n, "return", "", *unpacked(n.value))

    def visit_Raise(self, n: ast.Raise) -> Node:
        return node(n, "throw", "", optional(n.exc), optional(n.cause))

    def visit_Assert(self, n: ast.Assert) -> Node:
        return node(n, "assert", "", convert(n.test), optional(n.msg))

    def visit_Global(self, n: ast.Global) -> Node:
        return node(n, "global", "", *[node(n, "name", name) for name in n.names])

    def visit_Name(self, n: ast.Name) -> Node:
        return node(n, "name", n.id)

    def visit_Attribute(self, n: ast.Attribute) -> Node:
        return node(n, "member", n.attr, convert(n.value))

    def visit_Call(self, n: ast.Call) -> Node:
        return node(n, "call", "", convert(n.func), *each([*n.args, *n.keywords]))

    def visit_keyword(self, n: ast.keyword) -> Node:
        if n.arg:
            return node(n, "pair", n.arg, convert(n.value))
        return node(n, "operator", "...", wrap("record", n.value))

    def visit_Starred(self, n: ast.Starred) -> Node:
        return node(n, "operator", "...", convert(n.value))

    def visit_Dict(self, n: ast.Dict) -> Node:
        def entry(key: ast.expr | None, value: ast.expr) -> Node:
            if isinstance(key, ast.Constant) and isinstance(key.value, str) and key.value.isidentifier():
                return node(value, "pair", key.value, convert(value))
            return node(value, "other", "entry", optional(key), convert(value))

        return node(n, "record", "", *map(entry, n.keys, n.values))

    def visit_List(self, n: ast.List | ast.Tuple | ast.Set) -> Node:
        return node(n, "list", type(n).__name__.lower(), *each(n.elts))

    def visit_Tuple(self, n: ast.Tuple) -> Node:
        return self.visit_List(n)

    def visit_Set(self, n: ast.Set) -> Node:
        return self.visit_List(n)

    def visit_Subscript(self, n: ast.Subscript) -> Node:
        return node(n, "index", "", convert(n.value), convert(n.slice))

    def visit_Constant(self, n: ast.Constant) -> Node:
        # JSON can't carry half of a surrogate pair.
        if isinstance(n.value, str) and not any("\ud800" <= letter <= "\udfff" for letter in n.value):
            return node(n, "string", n.value)
        return node(n, "literal", ascii(n.value))

    def visit_Await(self, n: ast.Await) -> Node:
        return node(n, "unwrap", "await", convert(n.value))

    def visit_BinOp(self, n: ast.BinOp) -> Node:
        return node(n, "operator", type(n.op).__name__, convert(n.left), convert(n.right))

    def visit_UnaryOp(self, n: ast.UnaryOp) -> Node:
        return node(n, "operator", type(n.op).__name__, convert(n.operand))

    def visit_BoolOp(self, n: ast.BoolOp) -> Node:
        return node(n, "operator", "&&" if isinstance(n.op, ast.And) else "||", *each(n.values))

    def visit_Compare(self, n: ast.Compare) -> Node:
        return node(n, "operator", " ".join(type(op).__name__ for op in n.ops), *each([n.left] + n.comparators))


def convert(part: ast.AST) -> Node:
    made: Node = Converter().visit(part)
    return made


def optional(part: ast.AST | None) -> Node | None:
    return None if part is None else convert(part)


try:
    tree = ast.parse(source)
except SyntaxError as error:
    sys.exit(f"Python {sys.version_info[0]}.{sys.version_info[1]} can't read line {error.lineno}: {error.msg}")
sys.setrecursionlimit(10000)
sys.stdout.write(json.dumps(convert(tree)))
