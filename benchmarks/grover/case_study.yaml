title: "Grover: a square root in GF(2^n)"
text: >-
  The oracle squares its input with CNOT gates, flips the sign where the square equals the target,
  and undoes the squaring. The study searches GF(16) for the root of x, which is x^2 + 1.
tables:
  grover_styles: >-
    Table 7. The reflection in the explicit style (Scaffold's) and the structured one (ProjectQ's):
    the largest difference between matrix entries with the ancillas at 0, from each other and from
    I - 2|s><s|. Global phase counts.
  grover_success: Success by iterations
figures:
  grover_success: >-
    The probability of measuring the root of x: the gate-level circuits (marks) on
    sin^2((2k + 1) theta) (lines). The program stops at the first peak.
