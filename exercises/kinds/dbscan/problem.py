"""A DBSCAN problem, with the three conventions on which textbooks differ."""

from typing import Literal

from pydantic import Field

from exercises.fields import FiniteFloat, Integer
from exercises.limits import MAX_POINTS
from exercises.parts.data import MatrixProblem
from reference.dbscan import CoreRule, EpsRule


class Dbscan(MatrixProblem):
    kind: Literal["dbscan"] = "dbscan"
    eps: FiniteFloat = Field(gt=0)
    min_pts: Integer = Field(ge=1, le=MAX_POINTS)
    count_self: bool = True
    core_rule: CoreRule = ">="
    eps_rule: EpsRule = "<="
