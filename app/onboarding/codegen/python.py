"""The statements of a Python script."""

import ast
import warnings

from app.onboarding.codegen.chains import Link, Statement, Value, called, extended
from domain.errors import BadInput


def statements_in(text: str) -> list[Statement]:
    try:
        with warnings.catch_warnings(action="ignore"):  # A warning would quote the line, password and all.
            tree = ast.parse(text)
    except SyntaxError as error:
        raise BadInput(f"line {error.lineno or 1}: not Python") from None
    except (ValueError, MemoryError):
        raise BadInput("not Python, or nested too deeply") from None
    names: dict[str, Value] = {}
    statements = []
    simple = [node for node in ast.walk(tree) if isinstance(node, ast.Expr | ast.Assign)]
    for node in sorted(simple, key=lambda node: (node.lineno, node.col_offset)):
        value = _value(node.value, names)
        if isinstance(node, ast.Assign):
            names |= {target.id: value for target in node.targets if isinstance(target, ast.Name)}
        elif isinstance(value, tuple):
            statements.append(Statement(node.lineno, value))
    return statements


def _value(node: ast.expr, names: dict[str, Value]) -> Value:
    match node:
        case ast.Await(value=inner):
            return _value(inner, names)
        case ast.Constant(value=str() | int() as constant):
            return constant
        case ast.Name(id=name):
            return names.get(name) or (Link(name),)
        case ast.Attribute(value=owner, attr=name):
            return extended(_value(owner, names), Link(name))
        case ast.Call(func=function, args=arguments, keywords=keywords):
            options = {each.arg: _value(each.value, names) for each in keywords if each.arg}
            return called(_value(function, names), [_value(each, names) for each in arguments], options)
    return None
