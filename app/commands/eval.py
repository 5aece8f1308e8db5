from typing import TYPE_CHECKING, Annotated

import typer

from app.commands import cli

if TYPE_CHECKING:
    from sandbox.benchmarks.cases import Case
    from sandbox.drill.rig import Run


@cli.command("eval")
def evaluate(
    max_usd: Annotated[float, typer.Option(min=0.01, help="Stop once this much is spent.")] = 2.0,
    family: Annotated[list[str] | None, typer.Option(help="Only this family of portals.")] = None,
    change: Annotated[list[str] | None, typer.Option(help="Only this change, or `healthy`.")] = None,
    ladder: Annotated[
        bool, typer.Option("--ladder", help="Ask the model only where the healer is lost, as in service.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one object, and nothing else.")] = False,
) -> None:
    """Measure your model on changed practice portals. It spends real money, up to --max-usd."""
    import asyncio
    import json

    from app.model_settings import ModelSettings
    from app.settings import load
    from domain.errors import BadInput

    chosen = load(ModelSettings)
    if not chosen.endpoints():
        raise BadInput("no model is set; set GOOGLE_API_KEY, or PARKMEND_MODEL")
    from sandbox.drill import evaluation

    def tell(case: "Case", run: "Run") -> None:
        result = run.result
        spent = f"{result.model_calls:>3} calls  ${result.cost_usd:.3f}  {result.seconds:5.1f} s"
        why = "" if run.record.recovered else "".join(filter(str.isprintable, result.reason or ""))
        typer.echo(f"{case.name[:40]:<40} {result.outcome:<13} {spent}  {why}".rstrip(), err=as_json)

    cases = evaluation.chosen_cases(family or (), change or ())
    summary = asyncio.run(evaluation.evaluate(chosen, cases, "ladder" if ladder else "model", max_usd, tell))
    lines = [f"{name.replace('_', ' '):<16} {value}" for name, value in summary.items() if value is not None]
    typer.echo(json.dumps(summary) if as_json else "\n".join(["", *lines]))
    raise typer.Exit(1 if summary["unsafe"] or not summary["recovered"] else 0)
