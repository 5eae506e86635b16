-- AlterTable
ALTER TABLE "split" ADD COLUMN     "added" TEXT[] DEFAULT ARRAY[]::TEXT[],
ADD COLUMN     "revoked" TEXT[] DEFAULT ARRAY[]::TEXT[];
