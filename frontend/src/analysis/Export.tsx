import { Download } from "lucide-react";
import { useState } from "react";
import { apiUrl } from "../api/client";
import { ButtonLink, Card, Checkbox } from "../ui";
import { AnalysisFrame } from "./AnalysisFrame";

export function ExportPage() {
  return (
    <AnalysisFrame title="Export" lead="All sessions and studies. A study's Results page exports that study alone.">
      <ExportCard />
    </AnalysisFrame>
  );
}

export function ExportCard({ study }: { study?: string }) {
  const [publishable, setPublishable] = useState(false);
  return (
    <Card title="Tidy tables">
      <p className="muted">
        Participants, trials, turns, answers and more, with a data dictionary, in one ZIP file. Rehearsals and
        exclusions are in it too: filter on <code>in_results</code>, and on <code>simulated</code>.
      </p>
      <Checkbox
        label="Only participants who count and consented to publication"
        checked={publishable}
        onChange={setPublishable}
      />
      <Downloads
        path="/export"
        formats={{ csv: "CSV", parquet: "Parquet", jsonl: "JSON Lines" }}
        more={{ study, publishable }}
      />
    </Card>
  );
}

export function Downloads({ path, formats, more }: { path: string; formats: Record<string, string>; more?: object }) {
  return (
    <div className="row">
      {Object.entries(formats).map(([format, label]) => (
        <ButtonLink key={format} icon={Download} to={apiUrl(path, { format, ...more })} download reloadDocument>
          {label}
        </ButtonLink>
      ))}
    </div>
  );
}
