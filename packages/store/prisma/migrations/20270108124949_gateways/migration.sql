-- CreateEnum
CREATE TYPE "transmitter_role" AS ENUM ('authorized', 'revoked', 'outlier', 'stranger');

-- CreateEnum
CREATE TYPE "gateway_model_status" AS ENUM ('serving', 'training', 'failed', 'rejected');

-- CreateTable
CREATE TABLE "gateway" (
    "name" TEXT NOT NULL,
    "run_key" TEXT NOT NULL,
    "settings" JSONB NOT NULL,
    "stamp" UUID NOT NULL DEFAULT gen_random_uuid(),
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "gateway_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "gateway_transmitter" (
    "gateway_name" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "role" "transmitter_role" NOT NULL,
    "enrolment" UUID NOT NULL,
    "training_hash" TEXT NOT NULL,
    "held_out_hash" TEXT NOT NULL,
    "bursts" INTEGER NOT NULL,
    "changed_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "gateway_transmitter_pkey" PRIMARY KEY ("gateway_name","name")
);

-- CreateTable
CREATE TABLE "gateway_model" (
    "gateway_name" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "status" "gateway_model_status" NOT NULL,
    "enrolments" TEXT[],
    "study_id" INTEGER,
    "run_key" TEXT,
    "weights_hash" TEXT,
    "detector_hash" TEXT,
    "reason" TEXT,
    "validation" JSONB,

    CONSTRAINT "gateway_model_pkey" PRIMARY KEY ("gateway_name","version")
);

-- CreateTable
CREATE TABLE "gateway_event" (
    "id" BIGSERIAL NOT NULL,
    "gateway_name" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "kind" TEXT NOT NULL,
    "actor" TEXT,
    "transmitter" TEXT,
    "details" JSON NOT NULL,

    CONSTRAINT "gateway_event_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "gateway_transmitter_training_hash_idx" ON "gateway_transmitter"("training_hash");

-- CreateIndex
CREATE INDEX "gateway_transmitter_held_out_hash_idx" ON "gateway_transmitter"("held_out_hash");

-- CreateIndex
CREATE INDEX "gateway_event_gateway_name_kind_id_idx" ON "gateway_event"("gateway_name", "kind", "id");

-- AddForeignKey
ALTER TABLE "gateway_transmitter" ADD CONSTRAINT "gateway_transmitter_gateway_name_fkey" FOREIGN KEY ("gateway_name") REFERENCES "gateway"("name") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "gateway_transmitter" ADD CONSTRAINT "gateway_transmitter_training_hash_fkey" FOREIGN KEY ("training_hash") REFERENCES "artifact"("hash") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "gateway_transmitter" ADD CONSTRAINT "gateway_transmitter_held_out_hash_fkey" FOREIGN KEY ("held_out_hash") REFERENCES "artifact"("hash") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "gateway_model" ADD CONSTRAINT "gateway_model_gateway_name_fkey" FOREIGN KEY ("gateway_name") REFERENCES "gateway"("name") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "gateway_model" ADD CONSTRAINT "gateway_model_weights_hash_fkey" FOREIGN KEY ("weights_hash") REFERENCES "artifact"("hash") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "gateway_model" ADD CONSTRAINT "gateway_model_detector_hash_fkey" FOREIGN KEY ("detector_hash") REFERENCES "artifact"("hash") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "gateway_event" ADD CONSTRAINT "gateway_event_gateway_name_fkey" FOREIGN KEY ("gateway_name") REFERENCES "gateway"("name") ON DELETE CASCADE ON UPDATE CASCADE;
