FROM node:22-slim AS pages
WORKDIR /source/frontend
COPY frontend/package.json frontend/package-lock.json frontend/.npmrc ./
RUN npm ci
COPY frontend/ ./
RUN npm run build

FROM python:3.12-slim
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY scripts/ scripts/
COPY prompts/ prompts/
COPY configs/ configs/
COPY puzzlemate/ puzzlemate/
COPY --from=pages /source/puzzlemate/web/ puzzlemate/web/
RUN pip install --no-cache-dir ".[postgres,s3]" \
 && useradd --create-home puzzlemate \
 && install -d -o puzzlemate /data /models
USER puzzlemate
WORKDIR /home/puzzlemate
ENV PUZZLEMATE_DATA_DIR=/data PUZZLEMATE_CACHE_DIR=/models PUZZLEMATE_SERVER__HOST=0.0.0.0
VOLUME /data /models
EXPOSE 8765
ENTRYPOINT ["puzzlemate"]
CMD ["serve"]
