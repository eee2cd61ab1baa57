"""edge-rig models"""

from pathlib import Path

import click

from edge.core.terminal import config_option


@click.group(invoke_without_command=True)
@config_option
@click.pass_context
def command(context: click.Context, config_file: Path | None) -> None:
    """Show the rig's bundle, or install another.

    \b
    Example:
      edge-rig models --config rig.yaml
      edge-rig models install new-models --config rig.yaml
    """
    context.obj = config_file
    if context.invoked_subcommand:
        return
    from edge.config.loading import find_config
    from edge.pipeline.models_folder import rig_bundle

    bundle = rig_bundle(find_config(config_file))
    if bundle is None:
        click.echo("No bundle is installed: the estimator gives the verdicts.")
        return
    classes = ", ".join(f"{each.label} ({each.stress})" for each in bundle.manifest.classes)
    click.echo(f"Bundle {bundle.id}\nClasses: {classes}")
    click.echo(f"Models: {', '.join(model.name for model in bundle.manifest.models)}")


@command.command()
@click.argument("folder", type=click.Path(path_type=Path))
@config_option
@click.pass_obj
def install(outer_config_file: Path | None, folder: Path, config_file: Path | None) -> None:
    """Check the bundle in FOLDER and use it from the next round on.

    The history is kept. If the new bundle is bad, the old one stays in use.

    \b
    Example:
      edge-rig models install new-models --config rig.yaml
    """
    from edge.config.loading import find_config
    from edge.pipeline.models_folder import install_bundle

    target, previous = install_bundle(find_config(config_file or outer_config_file), folder)
    click.echo(f"Installed in {target}; the next round uses it.")
    if previous:
        click.echo(f"The old bundle is in {previous}.")
