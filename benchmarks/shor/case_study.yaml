title: "Shor: factoring 15"
text: >-
  Beauregard's circuit on 13 qubits with the guess 7, built from the subroutines of the paper's
  Table 3 and the adder of its Listing 1. The wrong variants are mutants of the study.
tables:
  shor_factors: From each output of the correct program to the factors. An output without factors needs another run.
  shor_rotations: >-
    Table 4. The phase that each decomposition gives to each basis state, in units of the angle
    and relative to 00. All three are diagonal, so no test on basis states can tell them apart.
  shor_multipliers: Table 5. The constants of each iteration.
  shor_outcomes: >-
    Table 6. The probability of each output (across) with each value of the scratch register
    (down), for the correct program and with 12 in place of the inverse 13.
figures: {}
grids:
  shor_outcomes: {index: [variant, ancilla], columns: output, values: probability}
# Named bugs whose distributions are shown, and so are cross-validated too.
bugs: [wrong_inverse]
