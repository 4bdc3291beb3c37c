"""Compute H2's molecular-orbital integrals with PySCF. Usage: python make_integrals.py OUT.json"""

import json
import sys
from pathlib import Path

try:
    from pyscf import ao2mo, gto, scf
except ImportError:
    sys.exit("This needs PySCF: uv run --extra chemistry snakemake h2_integrals")

BOND_LENGTH_ANGSTROM = 0.7348
BASIS = "sto-3g"

if __name__ == "__main__":
    molecule = gto.M(atom=f"H 0 0 0; H 0 0 {BOND_LENGTH_ANGSTROM}", basis=BASIS, verbose=0)
    field = scf.RHF(molecule).run()
    orbitals = field.mo_coeff
    one_body = orbitals.T @ field.get_hcore() @ orbitals
    two_body = ao2mo.restore(1, ao2mo.kernel(molecule, orbitals), 2)
    data = {
        "about": "Hartree. Orbital 0 is bonding, 1 antibonding. two_body[p][q][r][s] is (pq|rs).",
        "bond_length_angstrom": BOND_LENGTH_ANGSTROM,
        "basis": BASIS,
        "nuclear_repulsion": round(molecule.energy_nuc(), 10),
        # Adding zero turns -0.0 into 0.0.
        "one_body": (one_body.round(10) + 0.0).tolist(),
        "two_body": (two_body.round(10) + 0.0).tolist(),
    }
    lines = [f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in data.items()]
    Path(sys.argv[1]).write_text("{\n" + ",\n".join(lines) + "\n}\n")
