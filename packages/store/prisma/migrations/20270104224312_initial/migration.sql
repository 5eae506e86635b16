-- CreateEnum
CREATE TYPE "study_mode" AS ENUM ('attended', 'detached', 'cancelled');

-- CreateEnum
CREATE TYPE "task_kind" AS ENUM ('train', 'evaluate', 'embed');

-- CreateEnum
CREATE TYPE "task_status" AS ENUM ('waiting', 'ready', 'queued', 'running', 'succeeded', 'diverged', 'failed');

-- CreateEnum
CREATE TYPE "attempt_outcome" AS ENUM ('succeeded', 'diverged', 'failed', 'crashed', 'lost', 'interrupted');

-- CreateTable
CREATE TABLE "installation" (
    "id" UUID NOT NULL DEFAULT gen_random_uuid(),

    CONSTRAINT "installation_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "artifact" (
    "hash" TEXT NOT NULL,
    "bytes" BIGINT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "artifact_pkey" PRIMARY KEY ("hash")
);

-- CreateTable
CREATE TABLE "artifact_chunk" (
    "hash" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "data" BYTEA NOT NULL,

    CONSTRAINT "artifact_chunk_pkey" PRIMARY KEY ("hash","position")
);

-- CreateTable
CREATE TABLE "dataset" (
    "name" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "source" JSONB NOT NULL,
    "summary" JSON NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "dataset_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "study" (
    "id" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "revision" INTEGER NOT NULL,
    "fingerprint" TEXT NOT NULL,
    "definition" JSON NOT NULL,
    "axes" TEXT[],
    "repeats" INTEGER NOT NULL,
    "simulated" BOOLEAN NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "submitted_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "mode" "study_mode" NOT NULL DEFAULT 'attended',
    "priority" INTEGER NOT NULL DEFAULT 0,
    "exclusive" BOOLEAN NOT NULL DEFAULT false,
    "active_until" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "study_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "cell" (
    "study_id" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "axis_values" JSONB NOT NULL,
    "settings" JSONB NOT NULL,

    CONSTRAINT "cell_pkey" PRIMARY KEY ("study_id","position")
);

-- CreateTable
CREATE TABLE "run" (
    "study_id" INTEGER NOT NULL,
    "cell_position" INTEGER NOT NULL,
    "repeat" INTEGER NOT NULL,
    "task_key" TEXT NOT NULL,
    "split_key" TEXT NOT NULL,

    CONSTRAINT "run_pkey" PRIMARY KEY ("study_id","cell_position","repeat")
);

-- CreateTable
CREATE TABLE "split" (
    "key" TEXT NOT NULL,
    "authorized" TEXT[],
    "unknown" TEXT[],
    "known_outliers" TEXT[],
    "validation_unknowns" TEXT[],

    CONSTRAINT "split_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "task" (
    "key" TEXT NOT NULL,
    "kind" "task_kind" NOT NULL,
    "status" "task_status" NOT NULL,
    "queue" TEXT NOT NULL,
    "spec" JSON NOT NULL,
    "dataset_hash" TEXT NOT NULL,
    "input_key" TEXT,
    "estimated_seconds" DOUBLE PRECISION NOT NULL,
    "exclusive" BOOLEAN NOT NULL DEFAULT false,
    "deliveries" INTEGER NOT NULL DEFAULT 0,
    "crashes" INTEGER NOT NULL DEFAULT 0,
    "losses" INTEGER NOT NULL DEFAULT 0,
    "retry_at" TIMESTAMPTZ(3),
    "attempt_token" UUID,
    "lease_until" TIMESTAMPTZ(3),
    "progress" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "reason" TEXT,
    "warnings" TEXT[],
    "confusion" JSONB,

    CONSTRAINT "task_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "study_task" (
    "study_id" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "task_key" TEXT NOT NULL,
    "queue" TEXT,

    CONSTRAINT "study_task_pkey" PRIMARY KEY ("task_key","study_id")
);

-- CreateTable
CREATE TABLE "attempt" (
    "token" UUID NOT NULL,
    "task_key" TEXT NOT NULL,
    "host" TEXT NOT NULL,
    "pid" INTEGER NOT NULL,
    "code_version" TEXT NOT NULL,
    "hardware" JSONB,
    "started_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "finished_at" TIMESTAMPTZ(3),
    "compute_seconds" DOUBLE PRECISION,
    "resumed" BOOLEAN NOT NULL DEFAULT false,
    "outcome" "attempt_outcome",
    "reason" TEXT,

    CONSTRAINT "attempt_pkey" PRIMARY KEY ("token")
);

-- CreateTable
CREATE TABLE "task_artifact" (
    "task_key" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "hash" TEXT NOT NULL,

    CONSTRAINT "task_artifact_pkey" PRIMARY KEY ("task_key","role")
);

-- CreateTable
CREATE TABLE "metric" (
    "task_key" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "value" DOUBLE PRECISION,
    "reason" TEXT,

    CONSTRAINT "metric_pkey" PRIMARY KEY ("task_key","name")
);

-- CreateTable
CREATE TABLE "epoch" (
    "task_key" TEXT NOT NULL,
    "epoch" INTEGER NOT NULL,
    "loss" DOUBLE PRECISION NOT NULL,
    "accuracy" DOUBLE PRECISION NOT NULL,
    "learning_rate" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "epoch_pkey" PRIMARY KEY ("task_key","epoch")
);

-- CreateTable
CREATE TABLE "worker" (
    "id" UUID NOT NULL,
    "host" TEXT NOT NULL,
    "pid" INTEGER NOT NULL,
    "devices" TEXT[],
    "slots" INTEGER NOT NULL,
    "queues" TEXT[],
    "paused_because" TEXT,
    "lease_until" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "worker_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "repair_turn" (
    "queue" TEXT NOT NULL,
    "taken_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "repair_turn_pkey" PRIMARY KEY ("queue")
);

-- CreateIndex
CREATE UNIQUE INDEX "study_name_revision_key" ON "study"("name", "revision");

-- CreateIndex
CREATE UNIQUE INDEX "study_name_fingerprint_key" ON "study"("name", "fingerprint");

-- CreateIndex
CREATE INDEX "run_task_key_idx" ON "run"("task_key");

-- CreateIndex
CREATE INDEX "run_split_key_idx" ON "run"("split_key");

-- CreateIndex
CREATE INDEX "task_status_queue_idx" ON "task"("status", "queue");

-- CreateIndex
CREATE INDEX "task_input_key_idx" ON "task"("input_key");

-- CreateIndex
CREATE INDEX "task_dataset_hash_idx" ON "task"("dataset_hash");

-- CreateIndex
CREATE INDEX "study_task_study_id_queue_position_idx" ON "study_task"("study_id", "queue", "position");

-- CreateIndex
CREATE INDEX "attempt_task_key_idx" ON "attempt"("task_key");

-- CreateIndex
CREATE INDEX "attempt_host_finished_at_idx" ON "attempt"("host", "finished_at");

-- CreateIndex
CREATE INDEX "task_artifact_hash_idx" ON "task_artifact"("hash");

-- AddForeignKey
ALTER TABLE "artifact_chunk" ADD CONSTRAINT "artifact_chunk_hash_fkey" FOREIGN KEY ("hash") REFERENCES "artifact"("hash") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "dataset" ADD CONSTRAINT "dataset_hash_fkey" FOREIGN KEY ("hash") REFERENCES "artifact"("hash") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "cell" ADD CONSTRAINT "cell_study_id_fkey" FOREIGN KEY ("study_id") REFERENCES "study"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "run" ADD CONSTRAINT "run_study_id_cell_position_fkey" FOREIGN KEY ("study_id", "cell_position") REFERENCES "cell"("study_id", "position") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "run" ADD CONSTRAINT "run_task_key_fkey" FOREIGN KEY ("task_key") REFERENCES "task"("key") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "run" ADD CONSTRAINT "run_split_key_fkey" FOREIGN KEY ("split_key") REFERENCES "split"("key") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "task" ADD CONSTRAINT "task_dataset_hash_fkey" FOREIGN KEY ("dataset_hash") REFERENCES "artifact"("hash") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "task" ADD CONSTRAINT "task_input_key_fkey" FOREIGN KEY ("input_key") REFERENCES "task"("key") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "study_task" ADD CONSTRAINT "study_task_study_id_fkey" FOREIGN KEY ("study_id") REFERENCES "study"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "study_task" ADD CONSTRAINT "study_task_task_key_fkey" FOREIGN KEY ("task_key") REFERENCES "task"("key") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "attempt" ADD CONSTRAINT "attempt_task_key_fkey" FOREIGN KEY ("task_key") REFERENCES "task"("key") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "task_artifact" ADD CONSTRAINT "task_artifact_task_key_fkey" FOREIGN KEY ("task_key") REFERENCES "task"("key") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "task_artifact" ADD CONSTRAINT "task_artifact_hash_fkey" FOREIGN KEY ("hash") REFERENCES "artifact"("hash") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "metric" ADD CONSTRAINT "metric_task_key_fkey" FOREIGN KEY ("task_key") REFERENCES "task"("key") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "epoch" ADD CONSTRAINT "epoch_task_key_fkey" FOREIGN KEY ("task_key") REFERENCES "task"("key") ON DELETE CASCADE ON UPDATE CASCADE;

-- Samples and weights do not compress, and trying to costs more than writing them.
ALTER TABLE "artifact_chunk" ALTER COLUMN "data" SET STORAGE EXTERNAL;

INSERT INTO "installation" DEFAULT VALUES;
