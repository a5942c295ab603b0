from typing import TYPE_CHECKING

from samepoint.judging.job import judge

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

judge(snakemake.input.orders, int(snakemake.wildcards.shard), snakemake.output.receipt, snakemake.log[0])
