ARG BASE=python:3.12-slim

FROM $BASE AS build
COPY requirements.txt .
RUN python -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir --requirement requirements.txt

FROM $BASE
RUN useradd --uid 1000 --create-home agent && install --directory --owner agent /data
COPY --from=build /opt/venv /opt/venv
COPY --chmod=644 agent.py agent.yaml /app/
ENV PATH=/opt/venv/bin:$PATH PYTHONUNBUFFERED=1
LABEL team=agents
WORKDIR /app
USER agent
EXPOSE 8080
ENTRYPOINT ["python", "-m", "agent"]
