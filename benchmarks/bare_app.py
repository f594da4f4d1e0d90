"""The ceiling of our stack: it parses a sheet's form, reads a row, commits a row and renders the page.

It signs nobody in and marks nothing. `BARE_DATABASE` names its SQLite file.
"""

import os
from typing import Any

import sqlalchemy as sa
from flask import Flask, request

PAGE = """<!doctype html><html lang="en"><title>k-means</title><p>{{ points }}</p><form method="post"><table><tr>
{% for cell, text in typed.items() %}<td class="cell"><input type="text" inputmode="decimal" autocomplete="off"
 class="answer" id="{{ cell }}" name="{{ cell }}" aria-label="Cell {{ cell }}" value="{{ text }}"></td>
{%- endfor %}</tr></table><button>Hand in</button></form></html>"""

tables = sa.MetaData()
sheets = sa.Table("sheets", tables, sa.Column("id", sa.Integer, primary_key=True), sa.Column("points", sa.JSON))
answers = sa.Table(
    "answers",
    tables,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("sheet_id", sa.ForeignKey("sheets.id")),
    sa.Column("typed", sa.JSON),
)


def create_app() -> Flask:
    engine = sa.create_engine(f"sqlite:///{os.environ['BARE_DATABASE']}", connect_args={"timeout": 30})

    @sa.event.listens_for(engine.pool, "connect")
    def configure_connection(connection: Any, _record: Any) -> None:
        connection.isolation_level = None
        connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON")

    with engine.connect() as connection:
        tables.create_all(connection)
        connection.execute(sheets.insert(), {"points": [[x, 10 - x] for x in range(8)]})
    app = Flask(__name__)
    page = app.jinja_env.from_string(PAGE)
    read, insert = sa.select(sheets.c.points).where(sheets.c.id == sa.bindparam("id")), answers.insert()

    @app.get("/healthz")
    def healthz() -> str:
        return "ok"

    @app.post("/sheets/<int:sheet_id>")
    def submit_sheet(sheet_id: int) -> str:
        answers = request.form.to_dict()
        with engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            points = connection.scalar(read, {"id": sheet_id})
            connection.execute(insert, {"sheet_id": sheet_id, "typed": answers})
        return page.render(points=points, typed=answers)

    return app
