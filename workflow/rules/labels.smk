# Targets that need no judge. They declare no output, because Snakemake would delete it with the labels in it.


rule sheet:
    input:
        lambda wildcards: RUN.begin(),
    localrule: True
    run:
        steps.draw_sheet(RUN, again=False)


rule resheet:
    input:
        lambda wildcards: RUN.begin(),
    localrule: True
    run:
        steps.draw_sheet(RUN, again=True)


rule judges:
    input:
        lambda wildcards: RUN.begin(),
    localrule: True
    run:
        steps.compare_judges(RUN)
