-- CreateEnum
CREATE TYPE "token_role" AS ENUM ('reviewer', 'member', 'client', 'operator');

-- CreateTable
CREATE TABLE "token" (
    "name" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "role" "token_role" NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expires_at" TIMESTAMPTZ(3),
    "revoked_at" TIMESTAMPTZ(3),

    CONSTRAINT "token_pkey" PRIMARY KEY ("name")
);

-- CreateIndex
CREATE UNIQUE INDEX "token_hash_key" ON "token"("hash");
