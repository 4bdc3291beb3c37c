"""What the Snakemake rules call: configuration, file layout and one function per job."""
