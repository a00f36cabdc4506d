"""Every route of studies, their analysis and their links."""

from fastapi import APIRouter

from puzzlemate.server import (
    analysis_coding_routes,
    analysis_review_routes,
    analysis_routes,
    link_routes,
    study_participant_routes,
    study_routes,
    study_visit_routes,
)

router = APIRouter()
for _module in (
    study_routes,
    study_visit_routes,
    study_participant_routes,
    analysis_routes,
    analysis_review_routes,
    analysis_coding_routes,
    link_routes,
):
    router.include_router(_module.router)
