cores: all
rerun-incomplete: true
# Snakemake's lock outlives a kill. The Snakefile takes one that does not.
nolock: true
scheduler: greedy
