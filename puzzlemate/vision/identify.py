"""Matches everything that a survey found, learning the camera's colours and tilt from the surest pieces."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from puzzlemate.vision import seams
from puzzlemate.vision.arrays import Array, disc, masked_blur, pixel_grid
from puzzlemate.vision.blobs import Blob, Metric, cell_blob, measured
from puzzlemate.vision.camouflage import refitted
from puzzlemate.vision.cells import Reading
from puzzlemate.vision.colour import ColourMap, opponent, tint, to_bgr
from puzzlemate.vision.cutout import PX, Cutout
from puzzlemate.vision.heaps import split
from puzzlemate.vision.matching import Match, Matcher
from puzzlemate.vision.photo import Photo
from puzzlemate.vision.survey import Survey

_CONVINCING = 2.0
"""Log odds from which a match is built upon."""
_MOST_HEAPS, _MOST_SEATED, _MOST_RESCUES = 6, 10, 8
_COUNTS = 3 * 1.3 ** np.arange(20)
"""The piece counts tried where the grid is unknown, 3 to 440: each step changes the scale by 14%."""


@dataclass(frozen=True, eq=False)
class Identifier:
    photo: Photo
    survey: Survey
    matcher: Matcher
    colours: ColourMap
    table: Array
    """The table's colour in the light that `colours` is made for."""
    metric: Metric | None
    """To the plane; None while the scale is unknown."""
    on_board: Array | None = None
    """The metric amid the placed pieces."""

    def everything(self) -> list[Match]:
        matches = self.singles(self.survey.singles)
        for heap in self._unexplained(matches):
            inside = [match for match in matches if heap.holds(match.cutout.blob.centroid)]
            matches = [match for match in matches if match not in inside] + self._best_account(heap, inside)
        return self._rescued(matches) if self.matcher.reference.grid else matches

    def singles(self, blobs: list[Blob]) -> list[Match]:
        reference = self.matcher.reference
        if self.metric is None:
            things = [self._thing(blob, blob.linear, math.sqrt(blob.area)) for blob in blobs]
            return self.matcher.anywhere(things, np.sqrt(reference.extent.prod() / _COUNTS).tolist(), [0, -12, 12])
        if reference.grid is None:
            return [self.cluster(blob, [0, -12, 12]) for blob in blobs]
        things = [self._thing(blob, self.metric(blob.centroid[None])[0], 1.0) for blob in blobs]
        return [match for thing in things if (match := self.matcher.on_lattice(*thing))]

    def cluster(self, blob: Blob, skews_deg: list[float]) -> Match:
        assert self.metric is not None
        linear = self.metric(blob.centroid[None])[0]
        size = blob.side_px * math.sqrt(abs(np.linalg.det(linear)))
        size = max(size, 0.25)
        return self.matcher.anywhere([self._thing(blob, linear, size)], [size], skews_deg)[0]

    def seated(self, reading: Reading) -> dict[int, Match]:
        """By slot index: the pieces that lie squarely in cells which show neither their own picture nor the table."""
        reference = self.matcher.reference
        beside = cv2.dilate(reading.pictured.reshape(reference.lattice).astype(np.uint8), disc(1)).ravel() > 0
        cells = np.flatnonzero(beside & reading.in_view & ~reading.pictured & ~reading.bare)[:_MOST_SEATED]
        seated = {}
        for index, corners in zip(cells, reading.outlines(reference, 0, cells), strict=True):
            blob = cell_blob(corners, reading.plane.jacobian)
            match = next(iter(self.singles([blob])), None)
            if match is None:
                continue
            place = match.poses[0, :, 2]
            squarely = np.linalg.norm(place - reference.centres[reference.slot_index(place)]) < 0.1
            clear = match.log_odds[0] - max(match.log_odds[1:], default=0) > 1.5
            if squarely and clear and match.cue("explained") > 1:
                seated[int(index)] = match
        return seated

    def taught_by(self, matches: list[Match]) -> "Identifier":
        sure = [match for match in matches if match.log_odds[0] > _CONVINCING]
        if not sure:
            return self
        pairs = [self._colour_pairs(match) for match in sure]
        colours = ColourMap.fit(*(np.concatenate(side) for side in zip(*pairs, strict=True)))
        matcher = replace(self.matcher, trust=len(sure) / (len(sure) + 3))
        return replace(
            self,
            matcher=matcher,
            colours=colours if len(sure) > 2 else self.colours,
            metric=_fitted_metric(self.photo, sure),
        )

    def _rescued(self, matches: list[Match]) -> list[Match]:
        """Doubtful things get a second outline. Parts of one piece then coincide, and only the best is kept."""
        assert self.metric is not None
        kept = [match for match in matches if match.is_clear]
        doubtful = sorted((match for match in matches if not match.is_clear), key=lambda match: -match.log_odds[0])
        for rank, match in enumerate(doubtful):
            blob = match.cutout.blob
            if any(other.cutout.blob.holds(blob.centroid) for other in kept):
                continue
            match = max([match, *self._without_extrapolation(blob)], key=lambda match: match.log_odds[0])
            if match.is_clear:
                kept.append(match)
                continue
            linear = self.metric(blob.centroid[None])[0]
            again = (
                refitted(self.photo, blob, linear, self.matcher.reference.cell)
                if rank < _MOST_RESCUES and blob.area < 1.5
                else None
            )
            if again is not None and not any(other.cutout.blob.holds(again.centroid) for other in kept):
                match = max([match, *self.singles([again])], key=lambda match: match.log_odds[0])
            kept.append(match)
        return kept

    def _without_extrapolation(self, blob: Blob) -> list[Match]:
        """Far from a small board its perspective is a poor guide, so the piece is also tried as if it lay on it."""
        if self.on_board is None or blob.body.knobs < 2 or blob.sharpness < 1.5:
            return []
        linear = self.on_board / math.sqrt(blob.area_px * abs(np.linalg.det(self.on_board)))
        stretches = np.linalg.svd(linear @ np.linalg.inv(blob.linear), compute_uv=False)
        if not 0.15 < np.abs(np.log(stretches)).max() < 0.8:
            return []
        nearby = replace(self, metric=lambda points: linear[None])
        return nearby.singles(
            [again for again in measured([blob], lambda _: linear[None], (0, 2)) if again.body.straightness > 0.5]
        )

    def _thing(self, blob: Blob, linear: Array, size: float) -> tuple[Cutout, Array]:
        cutout = Cutout.of(self.photo, blob, size, linear).unshadowed(
            self.survey.table.colour_at(blob.centroid[None])[0]
        )
        return cutout, opponent(self.colours(self._evenly_lit(cutout)))

    def _evenly_lit(self, cutout: Cutout) -> Array:
        """The table beside a piece shows the light that falls on it, unless the table is too dark to tell."""
        here = self.survey.table.colour_at(cutout.blob.centroid[None])[0]
        telling = np.clip((self.table.mean() - 25) / 40, 0, 1)
        return np.asarray(
            cutout.pixels * (np.clip((self.table + 5) / (here + 5), 0.3, 3.5) ** telling).astype(np.float32)
        )

    def _colour_pairs(self, match: Match) -> tuple[Array, Array]:
        cutout, every = match.cutout, slice(None, None, 5)
        inside = cutout.mask > 0
        points = ((pixel_grid(2 * PX, 2 * PX) + 0.5) / PX - 1)[inside][every]
        size = math.sqrt(abs(np.linalg.det(match.poses[0, :, :2])))
        expected = self.matcher.reference.layer(round(PX / size / 4) * 4 + 1, 1.5).under(match.poses[:1], points)
        return masked_blur(self._evenly_lit(cutout), cutout.mask, 1.5)[inside][every], to_bgr(expected)[0]

    def _unexplained(self, matches: list[Match]) -> list[Blob]:
        if self.metric is None:
            return []
        sure = [match.cutout.blob for match in matches if match.log_odds[0] > _CONVINCING]
        heaps = []
        for heap in self.survey.heaps:
            inside = [blob for blob in sure if heap.holds(blob.centroid)]
            is_halo = any(heap.sharpness < 0.85 * blob.sharpness for blob in inside)
            if not is_halo and heap.area - sum(min(blob.area, 1.1) for blob in inside) > 0.6:
                heaps.append(heap)
        return heaps[:_MOST_HEAPS]

    def _has_picture_colours(self, heap: Blob) -> bool:
        """A quick way to pass over most books and cups."""
        spokes = np.multiply.outer([0.15, 0.35, 0.55, 0.7], heap.points[::4] - heap.centroid)
        seen = tint(opponent(self.colours(self.photo.sample(heap.centroid + spokes, heap.side_px / 24)))).reshape(-1, 2)
        palette = self.matcher.reference.tints
        nearest = np.abs((seen @ (1, 1j))[:, None] - palette).min(1)
        return bool(np.percentile(nearest, 70) < 0.12 - 0.08 * self.matcher.trust)

    def _best_account(self, heap: Blob, inside: list[Match]) -> list[Match]:
        """One cluster of joined pieces, several pieces that touch, or what was already found there."""
        if not self._has_picture_colours(heap):
            return inside
        if heap.body.straightness > 0.3 and not (heap.solidity > 0.93 and heap.body.straightness < 0.6):
            joined = self.cluster(heap, [0, -12, 12])
            if joined.log_odds[0] > 2 * _CONVINCING and joined.cue("detail") > 0.8:
                return [joined]
        if heap.solidity > 0.88:  # a book or a cup: touching pieces leave deep notches
            return inside
        parts = self.singles(split(heap, self.survey.metric))
        return parts if _worth(parts) > _worth(inside) else inside


def beside_board(photo: Photo, matcher: Matcher, reading: Reading, survey: Survey) -> Identifier:
    matcher = replace(
        matcher, seams=seams.on_board(photo, matcher.reference, reading), trust=1.0, gaps=~reading.pictured
    )
    plane = reading.plane
    on_board = plane.jacobian(plane.to_photo(matcher.reference.centres[reading.pictured].mean(0)))
    return Identifier(photo, survey, matcher, reading.colours, reading.table, plane.jacobian, on_board)


def alone(photo: Photo, matcher: Matcher, survey: Survey) -> tuple[Identifier, list[Match]]:
    """With no board to learn from, the best-formed pieces are matched first and teach the rest. Also returns those."""
    reference = matcher.reference
    blobs = survey.singles[: 14 if reference.grid else 3]
    table = np.median(survey.table.colour_at(np.array([blob.centroid for blob in blobs])), axis=0)
    untaught = Identifier(
        photo, survey, matcher, ColourMap.scaling(np.ones(3)), table, survey.metric if reference.grid else None
    )
    cutouts = [Cutout.of(photo, blob, 1.0, blob.linear) for blob in blobs]
    seen = np.mean([untaught._evenly_lit(cutout)[cutout.mask > 0].mean(0) for cutout in cutouts], axis=0)
    gains = (reference.board_image.mean((0, 1)) + 5) / (seen + 5)
    typical = len(blobs) / (len(blobs) + 4)
    untaught = replace(untaught, colours=ColourMap.scaling(gains**typical))
    probes = untaught.singles(blobs)
    return untaught.taught_by(probes), probes


def _worth(matches: list[Match]) -> float:
    return sum(max(0.0, min(float(match.log_odds[0]), 6.0)) * match.cutout.blob.area for match in matches)


def _fitted_metric(photo: Photo, sure: list[Match]) -> Metric:
    """Foreshortening and scale, changing linearly across the photo as they do under perspective."""
    span = max(photo.width, photo.height)
    places = np.array([match.cutout.blob.centroid for match in sure]) / span
    middle = places.mean(0)
    _, stretches, axes = np.linalg.svd([match.cutout.linear_under(match.poses[0]) for match in sure])
    logs = (axes.swapaxes(1, 2) * np.log(stretches)[:, None] @ axes).reshape(-1, 4)
    offsets = places - middle
    slopes = np.linalg.solve(offsets.T @ offsets + 0.03 * np.eye(2), offsets.T @ (logs - logs.mean(0)))

    def metric(points: Array) -> Array:
        values, vectors = np.linalg.eigh((logs.mean(0) + (points / span - middle) @ slopes).reshape(-1, 2, 2))
        return np.asarray(vectors * np.exp(values)[:, None] @ vectors.swapaxes(1, 2))

    return metric
