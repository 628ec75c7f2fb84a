# The selector chooses k; one that cannot is skipped
rule: auto
