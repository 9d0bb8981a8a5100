import { load } from "gpu-pool-composer";
import { StrictMode, type ReactElement } from "react";
import { createRoot } from "react-dom/client";
import { Failure, FailureBoundary } from "./components/Failure";
import { PoolForm } from "./components/PoolForm";

async function page(): Promise<ReactElement> {
  try {
    const composer = await load();
    return (
      <FailureBoundary>
        <PoolForm composer={composer} />
      </FailureBoundary>
    );
  } catch (error) {
    return <Failure what="The rules did not load" error={error} />;
  }
}

const container = document.getElementById("app");
if (container) createRoot(container).render(<StrictMode>{await page()}</StrictMode>);
