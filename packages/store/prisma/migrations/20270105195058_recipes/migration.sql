-- AlterTable
ALTER TABLE "task" ADD COLUMN     "recipe_id" INTEGER;

-- CreateTable
CREATE TABLE "recipe" (
    "id" INTEGER NOT NULL,
    "settings" JSON NOT NULL,

    CONSTRAINT "recipe_pkey" PRIMARY KEY ("id")
);
