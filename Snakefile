# samepoint on its own. A larger workflow imports workflow/pipeline.smk instead; see docs/reference/workflow.md.
from snakemake.utils import min_version

from samepoint.memory import collect_garbage_rarely

collect_garbage_rarely()  # before the imports, which make most of the objects

from samepoint.workflow.terminal import own_terminal
from samepoint.workflow.wiring import batch_directory

min_version("9.27")


# No pattern then holds the batch's path, in which Snakemake would read braces as wildcards.
workdir: batch_directory(config, workflow)


include: "workflow/pipeline.smk"


TERMINAL = own_terminal(RUN)


onstart:
    TERMINAL.start()


rule all:
    default_target: True
    input:
        RUN.result("summary.json"),
    localrule: True
    run:
        TERMINAL.show_summary()
