# samepoint on its own. A larger workflow imports workflow/pipeline.smk instead; see docs/embedding.md.
from snakemake.utils import min_version

from samepoint import steps

min_version("9.27")


# No pattern then holds the batch's path, in which Snakemake would read braces as wildcards.
workdir: steps.batch_directory(config, workflow)


include: "workflow/pipeline.smk"


TERMINAL = steps.own_terminal(RUN)

# A judge job that is still starting up would meet Ctrl-C with a traceback. It sets its own handler when ready.
shell.prefix("trap '' INT; ")


onstart:
    TERMINAL.start()


rule all:
    default_target: True
    input:
        rules.summarise.output,
    localrule: True
    run:
        steps.show_summary(RUN)
