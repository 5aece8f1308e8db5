"""The statements of a JavaScript script. What codegen writes for TypeScript is JavaScript too."""

import re
from collections.abc import Iterator

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from app.onboarding.codegen.chains import Link, Pattern, Statement, Value, called, extended, snake
from domain.errors import BadInput

_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)


def statements_in(text: str) -> list[Statement]:
    root = Parser(Language(tree_sitter_javascript.language())).parse(text.encode(errors="replace")).root_node
    names: dict[str, Value] = {}
    statements = []
    for node in _in_order(root):
        line = node.start_point[0] + 1
        if node.is_error or node.is_missing:
            raise BadInput(f"line {line}: not JavaScript")
        if node.type == "variable_declarator":
            names[_text(node.child_by_field_name("name"))] = _value(node.child_by_field_name("value"), names)
        elif node.type == "expression_statement" and isinstance(
            value := _value(node.named_child(0), names), tuple
        ):
            statements.append(Statement(line, value))
    return statements


def _in_order(root: Node) -> Iterator[Node]:
    stack = [root]
    while stack:
        yield (node := stack.pop())
        stack += reversed(node.children)


def _value(node: Node | None, names: dict[str, Value]) -> Value:
    if node is None:
        return None
    part = node.child_by_field_name
    match node.type:
        case "await_expression" | "parenthesized_expression":
            return _value(node.named_child(0), names)
        case "string" | "template_string" if all(n.type != "template_substitution" for n in node.children):
            return _ESCAPE.sub(_unescaped, _text(node)[1:-1])
        case "number" if re.fullmatch("[0-9]{1,9}", _text(node)):
            return int(_text(node))
        case "true":
            return True
        case "regex":
            return Pattern(_text(part("pattern")))
        case "identifier":
            return names.get(_text(node)) or (Link(_text(node)),)
        case "member_expression":
            return extended(_value(part("object"), names), Link(snake(_text(part("property")))))
        case "call_expression" if listed := part("arguments"):
            given = [each for each in listed.named_children if each.type != "comment"]
            options = {
                snake(_text(pair.child_by_field_name("key")).strip("'\"")): _value(
                    pair.child_by_field_name("value"), names
                )
                for each in given
                if each.type == "object"
                for pair in each.named_children
            }
            arguments = [_value(each, names) for each in given if each.type != "object"]
            return called(_value(part("function"), names), arguments, options)
    return None


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _unescaped(found: re.Match[str]) -> str:
    if code := found[1] or found[2] or found[3]:
        return chr(int(code, 16))
    return {"n": "\n", "t": "\t"}.get(found[4], found[4])
